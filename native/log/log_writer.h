// Appends to the article log. Records gather in memory; one thread writes them out, and another syncs meanwhile.
// One sync serves everyone who is waiting. After any failed write or sync, every call throws TryLater.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "log/log_end.h"
#include "log/records.h"
#include "log/segments.h"
#include "system/bytes.h"

namespace tidings {

class LogWriter {
 public:
  // The log must be durable up to `end`, which is where its last segment ends.
  LogWriter(Segments& segments, LogEndFile endFile, LogEnd end, uint32_t segmentBytes);
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  ~LogWriter() { stop(); }

  // `fill` writes the payload at the pointer it is given. Never waits for the disk. An article's record gives
  // the sequence number that follows its own.
  template <typename Fill>
  Position append(RecordType type, size_t payloadBytes, Fill fill, uint64_t nextSequence = 0) {
    const std::scoped_lock lock(mutex_);
    char* record = reserve(recordSize(payloadBytes));
    fill(record + sizeof(RecordHead));
    const Position position = seal(record, type, payloadBytes);
    end_ = next_;
    nextSequence_ = std::max(nextSequence_, nextSequence);
    return position;
  }

  // Starts a new segment, so that the present one can be deleted.
  void roll();
  void setSegmentBytes(uint32_t bytes);

  // The end of the last record appended.
  Position end();
  Position durable();
  // Bytes since the log was opened.
  [[nodiscard]] uint64_t appended() const { return appended_.load(std::memory_order_relaxed); }
  [[nodiscard]] uint64_t written() const { return written_; }
  [[nodiscard]] uint64_t syncs() const { return syncs_; }
  [[nodiscard]] double syncSeconds() const { return static_cast<double>(syncNanoseconds_) / 1e9; }
  // Of the buffers kept for reuse, whose number depends on how far the disk has ever lagged.
  size_t spareBytes();

  // Back-pressure: waits while too much is unwritten.
  void awaitRoom();
  void awaitDurable(Position position);
  // Starts the sync without waiting for it.
  void requestDurable(Position position);
  // Waits until more is durable than `seen`, until wake() has set `woken`, or for `longest`. Never throws.
  void awaitProgress(Position seen, bool& woken, std::chrono::milliseconds longest);
  void wake(bool& woken);
  // Empty unless the log has failed or been stopped.
  std::string failure();
  // Makes it fail, for a cause that was found elsewhere.
  void abandon(std::string cause);
  // Drops what has not been written.
  void stop();

 private:
  struct Chunk {
    Buffer buffer;
    Position start;
    size_t used = 0;
    std::optional<LogEnd> commits;      // once it is written, a sync is owed up to there
    std::optional<Position> publishes;  // it has the marker for that position
  };

  char* reserve(size_t size);
  Position seal(char* record, RecordType type, size_t payloadBytes);
  void startSegment(size_t room);
  void appendMarker(Position synced);
  void handOver(size_t bytes, size_t nextRoom);
  void flush(std::optional<Position> publishes);
  void guard(void (LogWriter::*loop)(std::unique_lock<std::mutex>&));
  void keepWriting(std::unique_lock<std::mutex>& lock);
  void write(const Chunk& chunk, std::unique_lock<std::mutex>& lock);
  void awaitSynced(uint64_t bytes, std::unique_lock<std::mutex>& lock);
  void keepSyncing(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool syncIsDue() const;
  void fail(std::string cause);
  void check() const;

  Segments& segments_;
  LogEndFile endFile_;  // the syncing thread's own
  std::atomic<uint64_t> appended_ = 0;
  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> syncs_ = 0;
  std::atomic<int64_t> syncNanoseconds_ = 0;

  std::mutex mutex_;
  uint32_t segmentBytes_;
  std::condition_variable work_;
  std::condition_variable syncWork_;
  std::condition_variable progress_;
  Chunk current_;
  std::deque<Chunk> queue_;
  std::vector<Buffer> spare_;
  size_t queuedBytes_ = 0;
  uint32_t salt_;
  Position next_;  // where the next record goes; past end_ by any commit markers
  Position end_;
  uint64_t nextSequence_;
  // A wish for durability passes these in turn.
  Position wanted_;
  Position flushed_;          // queued
  LogEnd due_;                // written
  Position committed_;        // synced
  Position durable_;          // and its marker written
  uint64_t syncedBytes_ = 0;  // of written_
  uint64_t neededBytes_ = 0;  // the writing thread waits for this many to be synced
  std::string failure_;
  std::shared_ptr<File> file_;

  // The writing thread's own.
  uint32_t fileNumber_;
  uint64_t started_;  // write-back has been started up to here
  std::thread writer_;
  std::thread syncer_;
};

}  // namespace tidings
