#include "feed/batch_writer.h"

#include <charconv>

namespace tidings {

BatchWriter::BatchWriter(Store& store, BatchPlan plan, Packing packing, Stopwatch& watch)
    : plan_(std::move(plan)), watch_(watch), reader_(store, ArticleReader::Use::bulk) {
  reader_.start(plan_.sequences);
  if (packing != Packing::none) encoder_ = packing == Packing::cunbatch ? lzwEncoder() : gzipEncoder();
  if (packing == Packing::gunbatch) encoded_ = "#! gunbatch\n";
  if (packing == Packing::cunbatch) encoded_ = "#! cunbatch\n";
}

size_t BatchWriter::read(std::span<char> into) {
  if (!encoder_) return readPlain(into);
  const During compressing(watch_, Stage::compress);
  while (encoded_.size() < into.size() && !finished_) {
    const size_t count = readPlain(into);
    encoder_->add({into.data(), count}, encoded_);
    finished_ = count < into.size();
    if (finished_) encoder_->finish(encoded_);
  }
  const size_t count = encoded_.copy(into.data(), into.size());
  encoded_.erase(0, count);
  return count;
}

size_t BatchWriter::readPlain(std::span<char> into) {
  const During reading(watch_, Stage::read);
  size_t done = 0;
  while (done < into.size() && (!part_.empty() || nextPart())) {
    const size_t count = part_.copy(into.data() + done, into.size() - done);
    part_.remove_prefix(count);
    done += count;
  }
  return done;
}

bool BatchWriter::nextPart() {
  if (std::exchange(articleIsNext_, false)) {
    part_ = records_.front().article;
    records_ = records_.subspan(1);
    return true;
  }
  if (records_.empty()) records_ = reader_.next();
  if (records_.empty()) return false;
  char* end = std::to_chars(put(line_.data(), kBatchLine), &line_.back(), records_.front().article.size()).ptr;
  part_ = {line_.data(), put(end, "\n")};
  articleIsNext_ = true;
  return true;
}

}  // namespace tidings
