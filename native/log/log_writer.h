// Appends to the article log. Records gather in memory, and threads take turns at the disk. Whoever needs a sync does
// it unless one is under way, so a lone commit changes no threads, and one sync serves all who were waiting. A thread
// of its own writes what nobody waits for. After any failed write or sync, every call throws TryLater.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "log/log_end.h"
#include "log/log_tail.h"
#include "log/records.h"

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
    checkNotRefusing();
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

  // From now on, whatever would append throws TryLater with this cause. What has been appended is still written.
  void refuseChanges(std::string cause);
  void requireWritable();
  // For a log that refuses changes: someone else has made its files durable up to here, which is so many bytes on.
  void advanceTo(Position end, uint64_t bytes);

  // The end of the last record appended.
  Position end();
  Position durable();
  // Bytes since the log was opened.
  [[nodiscard]] uint64_t appended() const { return appended_.load(std::memory_order_relaxed); }
  [[nodiscard]] uint64_t written() const { return tail_.written(); }
  [[nodiscard]] uint64_t syncs() const { return tail_.syncs(); }
  [[nodiscard]] double syncSeconds() const { return tail_.syncSeconds(); }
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
  // Drops what has not been written. With `trim`, a sound log's last file is left without its zeros.
  void stop(bool trim = false);

 private:
  using Lock = std::unique_lock<std::mutex>;

  char* reserve(size_t size);
  Position seal(char* record, RecordType type, size_t payloadBytes);
  void startSegment(size_t room);
  void appendMarker(Position synced);
  Buffer takeBuffer(size_t room);
  void handOver(size_t bytes, size_t nextRoom);
  void enqueue(LogChunk chunk);
  void takeTurn(Lock& lock, bool committing);
  void writeNext(Lock& lock);
  void commit(Lock& lock);
  void workInBackground();
  [[nodiscard]] bool hasBackgroundWork() const { return !inTurn_ && (!queue_.empty() || requested_ > durable_); }
  void fail(std::string cause);
  void check() const;
  void checkNotRefusing() const {
    if (!refusal_.empty()) throw TryLater(refusal_);
  }

  Segments& segments_;
  std::atomic<uint64_t> appended_ = 0;
  // These two belong to whoever has the turn.
  LogTail tail_;
  LogEndFile endFile_;

  std::mutex mutex_;
  uint32_t segmentBytes_;
  std::condition_variable work_;
  std::condition_variable progress_;
  std::vector<Buffer> spare_;
  LogChunk current_;
  std::deque<LogChunk> queue_;
  size_t queuedBytes_ = 0;
  uint32_t salt_;
  Position next_;  // where the next record goes; past end_ by any commit markers
  Position end_;
  uint64_t nextSequence_;
  Position requested_;
  Position durable_;
  bool inTurn_ = false;
  std::string failure_;
  std::string refusal_;
  std::thread background_;
};

}  // namespace tidings
