#include "log/log_tail.h"

#include <algorithm>
#include <chrono>

#include "system/errors.h"

namespace tidings {
namespace {

// Filling fresh pages of the cache costs more than all the rest of an accept, so long writes go past it. Short ones
// stay, where feeds and readers will soon want them.
constexpr size_t kLongWrite = size_t{64} << 10;
constexpr size_t kZerosAhead = size_t{256} << 10;
// With the writer's queue, this bounds what a small upload's sync has to wait for.
constexpr size_t kMostUnsynced = size_t{16} << 20;

}  // namespace

LogTail::LogTail(Segments& segments, Position end)
    : segments_(segments),
      end_(end),
      fileBytes_(end.offset),
      file_(segments.openToWrite(end.segment)),
      pastCache_(segments.openPastCache(end.segment)) {}

LogChunk LogTail::lastBlock(Buffer buffer) {
  const auto start = static_cast<uint32_t>(blockStart(end_.offset));
  const size_t used = end_.offset - start;
  if (file_->read(start, buffer.span().first(used)) < used)
    throw TryLater(segments_.pathOf(end_.segment) + " has been cut short");
  return {std::move(buffer), {end_.segment, start}, used};
}

void LogTail::write(const LogChunk& chunk, uint32_t segmentBytes) {
  if (chunk.start.segment != end_.segment) startSegment(chunk.start.segment);
  const auto end = static_cast<uint32_t>(chunk.start.offset + chunk.used);
  if (end <= end_.offset) return;
  if (unsyncedBytes_ >= kMostUnsynced) sync();

  const bool isLong = chunk.used >= kLongWrite;
  size_t padded = blockEnd(end);
  // The short commits that follow then overwrite, and their syncs have no length or new blocks to record.
  if (!isLong && padded > fileBytes_) padded += std::min(kZerosAhead, blockStart(segmentBytes / 64));
  std::memset(chunk.buffer.data() + chunk.used, 0, padded - end);
  const std::string_view blocks(chunk.buffer.data(), padded - chunk.start.offset);
  (isLong ? *pastCache_ : *file_).write(chunk.start.offset, blocks);
  if (isLong) pastCache_->startWriteback(chunk.start.offset, blocks.size());  // if the volume has cached it after all

  fileBytes_ = std::max<uint64_t>(fileBytes_, padded);
  unsyncedBytes_ += end - end_.offset;
  written_ += end - std::exchange(end_.offset, end);
  segments_.resized(end_.segment, end);
}

// Only the last segment may ever be torn, or end in zeros.
void LogTail::startSegment(uint32_t number) {
  trim();
  sync();
  file_ = segments_.create(number);
  pastCache_ = segments_.openPastCache(number);
  end_ = {number, kFirstRecordOffset};
  fileBytes_ = kFirstRecordOffset;
  written_ += kFirstRecordOffset;
  segments_.resized(number, kFirstRecordOffset);
}

void LogTail::sync() {
  const auto start = std::chrono::steady_clock::now();
  file_->sync();
  syncNanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  ++syncs_;
  unsyncedBytes_ = 0;
  if (!file_->stillNamed()) throw TryLater("the newest segment of the article log was removed while it was in use");
}

void LogTail::trim() {
  if (fileBytes_ > end_.offset) file_->truncate(fileBytes_ = end_.offset);
}

}  // namespace tidings
