#include "log/compressed_writer.h"

#include "log/sealed_file.h"
#include "system/bytes.h"
#include "system/crc32c.h"

namespace tidings {

constexpr size_t kCompressedWriteBytes = size_t{256} << 10;

CompressedWriter::CompressedWriter(File& file, const SegmentHead& segment, const BlockPlan& plan)
    : file_(file), plan_(plan), encoder_(plan.dictionary) {
  head_.segment = segment;
  head_.blocks = static_cast<uint32_t>(plan.ends.size());
  head_.dictionaryBytes = static_cast<uint32_t>(plan.dictionary.size());
}

void CompressedWriter::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const uint32_t end = plan_.ends.at(table_.size());
    const std::string_view part = bytes.substr(0, end - head_.length);
    block_ += part;
    bytes.remove_prefix(part.size());
    head_.length += static_cast<uint32_t>(part.size());
    if (head_.length < end) return;
    const size_t start = unwritten_.size();
    encoder_.encode(block_, unwritten_);
    block_.clear();
    head_.blockBytes += static_cast<uint32_t>(unwritten_.size() - start);
    table_.push_back({end, head_.blockBytes, crc32c(std::string_view(unwritten_).substr(start))});
    if (unwritten_.size() >= kCompressedWriteBytes) flush();
  }
}

// The device gets it bit by bit, so that the log's own syncs never wait behind all of it.
void CompressedWriter::flush() {
  const uint64_t offset = head_.secondIndexAt() - unwritten_.size();
  file_.write(offset, unwritten_);
  file_.startWriteback(offset, blockStart(unwritten_.size()));
  unwritten_.clear();
}

void CompressedWriter::finish(uint32_t keptBytes) {
  const std::string index = std::string(bytesIn<BlockEntry>(table_)) + plan_.dictionary;
  head_.keptBytes = keptBytes;
  head_.indexChecksum = crc32c(index);
  const std::string head = sealFor(kSegmentMagic, bytesOf(head_), kCompressedVersion).append(bytesOf(head_));
  file_.write(head_.secondIndexAt() - unwritten_.size(), unwritten_ + index + head);
  file_.write(0, head + index);
}

}  // namespace tidings
