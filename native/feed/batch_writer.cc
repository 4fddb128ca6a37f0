#include "feed/batch_writer.h"

#include <charconv>

namespace tidings {

constexpr size_t kBatchLineRoom = 32;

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

size_t BatchWriter::gather(std::vector<std::string_view>& parts, size_t most) {
  if (encoder_) {
    const std::span<char> room = packed_.atLeast(most).first(most);
    return parts.emplace_back(room.data(), read(room)).size();
  }
  const During reading(watch_, Stage::read);
  if (parts_.empty()) readParts();
  size_t done = 0;
  while (done < most && !parts_.empty()) done += parts.emplace_back(takePart(most - done)).size();
  return done;
}

size_t BatchWriter::readPlain(std::span<char> into) {
  const During reading(watch_, Stage::read);
  size_t done = 0;
  while (done < into.size() && (!parts_.empty() || readParts()))
    done += takePart(into.size() - done).copy(into.data() + done, into.size() - done);
  return done;
}

bool BatchWriter::readParts() {
  const std::span<const ArticleRecord> records = reader_.next();
  char* line = lines_.atLeast(records.size() * kBatchLineRoom).data();
  for (const ArticleRecord& record : records) {
    char* end = put(std::to_chars(put(line, kBatchLine), line + kBatchLineRoom - 1, record.article.size()).ptr, "\n");
    parts_.emplace_back(std::exchange(line, end), end);
    parts_.push_back(record.article);
  }
  std::ranges::reverse(parts_);
  return !parts_.empty();
}

std::string_view BatchWriter::takePart(size_t most) {
  const std::string_view taken = parts_.back().substr(0, most);
  parts_.back().remove_prefix(taken.size());
  if (parts_.back().empty()) parts_.pop_back();
  return taken;
}

}  // namespace tidings
