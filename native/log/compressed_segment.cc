#include "log/compressed_segment.h"

#include "log/sealed_file.h"
#include "log/zstd_blocks.h"
#include "system/crc32c.h"
#include "system/errors.h"

namespace tidings {
namespace {

std::string readHeadBytes(SegmentSource& source, uint64_t offset, size_t count = CompressedHead::kSealedBytes) {
  std::string bytes(count, '\0');
  bytes.resize(source.read(offset, bytes));
  return bytes;
}

std::optional<CompressedHead> compressedHeadIn(std::string_view bytes) {
  const auto payload = unsealVersion(kSegmentMagic, bytes, kCompressedVersion);
  if (!payload || payload->size() != sizeof(CompressedHead)) return std::nullopt;
  return load<CompressedHead>(payload->data());
}

}  // namespace

std::optional<CompressedHead> CompressedSegment::findHead(SegmentSource& source, const SegmentHead& own) {
  if (unsealVersion(kSegmentMagic, readHeadBytes(source, 0, kFirstRecordOffset), kFormatVersion)) return std::nullopt;
  if (const auto head = compressedHeadIn(readHeadBytes(source, 0))) return head;
  const uint64_t size = source.size();
  const auto copy = compressedHeadIn(readHeadBytes(source, size - std::min(size, CompressedHead::kSealedBytes)));
  return copy && bytesOf(copy->segment) == bytesOf(own) ? copy : std::nullopt;
}

size_t CompressedSegment::Index::numberAt(uint64_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(blocks, offset, {}, &BlockEntry::end) - blocks.begin());
}

CompressedSegment::Index CompressedSegment::readIndex(uint64_t offset) {
  Index index{Buffer(head_.indexBytes()), {}, {}};
  const std::string_view bytes(index.bytes.data(), source_.read(offset, index.bytes.span()));
  if (bytes.size() != index.bytes.size() || crc32c(bytes) != head_.indexChecksum) return {};
  const std::span blocks(reinterpret_cast<const BlockEntry*>(bytes.data()), head_.blocks);
  BlockEntry last{};
  for (const BlockEntry& block : blocks) {
    if (block.end <= last.end || block.storedEnd <= last.storedEnd) return {};
    last = block;
  }
  if (last.end != head_.length || last.storedEnd != head_.blockBytes) return {};
  index.blocks = blocks;
  index.dictionary = bytes.substr(blocks.size_bytes());
  return index;
}

// A copy that cannot be read is not known to be damaged, so then the index is not given up.
const CompressedSegment::Index& CompressedSegment::index() {
  const std::scoped_lock lock(mutex_);
  if (index_) return *index_;
  Index found;
  std::exception_ptr failure;
  try {
    found = readIndex(CompressedHead::kSealedBytes);
  } catch (const TryLater&) {
    failure = std::current_exception();
  }
  if (found.blocks.empty()) found = readIndex(head_.secondIndexAt());
  if (found.blocks.empty() && failure) std::rethrow_exception(failure);
  return index_.emplace(std::move(found));
}

std::shared_ptr<const CompressedSegment::Decoded> CompressedSegment::latest() {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

uint32_t CompressedSegment::length() {
  const uint64_t size = source_.size();
  if (size >= head_.secondIndexAt()) return head_.length;
  uint32_t length = 0;
  for (const BlockEntry& block : index().blocks) {
    if (head_.blocksAt() + block.storedEnd <= size) length = block.end;
  }
  return length;
}

size_t CompressedSegment::read(uint64_t offset, std::span<char> into) {
  if (offset >= head_.length || into.empty()) return 0;
  into = into.first(std::min<size_t>(into.size(), head_.length - offset));
  const Index& table = index();
  if (table.blocks.empty()) {
    std::ranges::fill(into, '\0');
    return into.size();
  }
  const auto partFor = [&](size_t number) {
    const uint64_t from = std::max<uint64_t>(table.before(number).end, offset);
    return into.subspan(from - offset, std::min<uint64_t>(table.blocks[number].end, offset + into.size()) - from);
  };
  const auto copyFrom = [&](const Decoded& block) {
    const std::span<char> part = partFor(block.number);
    const uint64_t skipped = offset - std::min<uint64_t>(offset, table.before(block.number).end);
    put(part.data(), {block.bytes.data() + skipped, part.size()});
  };

  size_t number = table.numberAt(offset);
  const size_t last = table.numberAt(offset + into.size() - 1);
  if (const auto block = latest(); block && block->number == number) {
    copyFrom(*block);
    if (++number > last) return into.size();
  }
  const uint32_t start = table.before(number).storedEnd;
  const Buffer buffer(table.blocks[last].storedEnd - start);
  const std::string_view stored(buffer.data(), source_.read(head_.blocksAt() + start, buffer.span()));
  for (; number <= last; ++number) {
    const auto [before, block] = std::pair(table.before(number), table.blocks[number]);
    const std::string_view frame =
        stored.substr(std::min<size_t>(before.storedEnd - start, stored.size()), block.storedEnd - before.storedEnd);
    const std::span<char> part = partFor(number);
    if (frame.empty() || crc32c(frame) != block.checksum) {
      std::ranges::fill(part, '\0');
    } else if (part.size() == block.end - before.end) {
      decodeBlock(frame, table.dictionary, part);
    } else {
      auto decoded = std::make_shared<const Decoded>(Decoded{number, Buffer(block.end - before.end)});
      decodeBlock(frame, table.dictionary, decoded->bytes.span());
      copyFrom(*decoded);
      const std::scoped_lock lock(mutex_);
      latest_ = std::move(decoded);
    }
  }
  return into.size();
}

std::vector<std::string> CompressedSegment::flaws() {
  if (source_.size() < head_.fileBytes()) return {"it was cut short"};
  std::vector<std::string> all;
  const auto isHead = [this](uint64_t offset) {
    const auto copy = compressedHeadIn(readHeadBytes(source_, offset));
    return copy && bytesOf(*copy) == bytesOf(head_);
  };
  if (!isHead(0) || !isHead(source_.size() - CompressedHead::kSealedBytes))
    all.emplace_back("one of the two copies of its head is damaged");
  const bool first = !readIndex(CompressedHead::kSealedBytes).blocks.empty();
  const bool second = !readIndex(head_.secondIndexAt()).blocks.empty();
  if (!first || !second)
    all.push_back(std::string(first || second ? "one of the two copies" : "each copy") + " of its index is damaged");
  return all;
}

std::pair<uint32_t, uint32_t> CompressedSegment::storedRange(uint32_t from, uint32_t to) {
  const Index& table = index();
  if (table.blocks.empty() || to <= from) return {0, table.blocks.empty() ? source_.size() : 0};
  return {head_.blocksAt() + table.before(table.numberAt(from)).storedEnd,
          head_.blocksAt() + table.blocks[table.numberAt(to - 1)].storedEnd};
}

uint64_t CompressedSegment::blockEndBefore(uint64_t offset) {
  if (offset <= head_.blocksAt() || offset >= head_.secondIndexAt()) return offset;
  const Index& table = index();
  const auto after = std::ranges::upper_bound(table.blocks, offset - head_.blocksAt(), {}, &BlockEntry::storedEnd);
  return head_.blocksAt() + table.before(static_cast<size_t>(after - table.blocks.begin())).storedEnd;
}

}  // namespace tidings
