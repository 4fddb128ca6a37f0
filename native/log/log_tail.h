// Puts the log's bytes into its newest segment, and moves on to the next. For one thread at a time.
//
// Every write is of whole blocks, so the file ends in zeros until it is finished. Recovery takes those for a torn tail.
#pragma once

#include <atomic>

#include "log/segments.h"
#include "system/bytes.h"

namespace tidings {

// A stretch of one segment. It starts at a block, so its first bytes may have been written before.
struct LogChunk {
  Buffer buffer;  // of blocks, and at least a megabyte
  Position start;
  size_t used = 0;
};

class LogTail {
 public:
  // The last segment must end at `end`, and be durable.
  LogTail(Segments& segments, Position end);

  // The bytes of the block that `end` lies in, as the start of the next chunk.
  LogChunk lastBlock(Buffer buffer);
  // Chunks come in order. It writes zeros into the buffer behind what is used.
  void write(const LogChunk& chunk, uint32_t segmentBytes);
  void sync();
  // Cuts off the zeros.
  void trim();

  // These are for any thread, and count from when the log was opened.
  [[nodiscard]] uint64_t written() const { return written_; }
  [[nodiscard]] uint64_t syncs() const { return syncs_; }
  [[nodiscard]] double syncSeconds() const { return static_cast<double>(syncNanoseconds_) / 1e9; }

 private:
  void startSegment(uint32_t number);

  Segments& segments_;
  Position end_;
  uint64_t fileBytes_;  // with the zeros
  uint64_t unsyncedBytes_ = 0;
  std::shared_ptr<File> file_;
  std::unique_ptr<File> pastCache_;  // the same file

  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> syncs_ = 0;
  std::atomic<int64_t> syncNanoseconds_ = 0;
};

}  // namespace tidings
