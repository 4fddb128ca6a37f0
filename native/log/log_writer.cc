#include "log/log_writer.h"

#include <algorithm>

#include "system/errors.h"

namespace tidings {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kBufferBytes = kChunkBytes + (size_t{128} << 10);
constexpr size_t kMostQueued = size_t{4} << 20;
constexpr size_t kMostSpare = 8;

}  // namespace

LogWriter::LogWriter(Segments& segments, LogEndFile endFile, LogEnd end, uint32_t segmentBytes)
    : segments_(segments),
      tail_(segments, end.position),
      endFile_(std::move(endFile)),
      segmentBytes_(segmentBytes),
      current_(tail_.lastBlock(takeBuffer(0))),
      salt_(segments.saltOf(end.position.segment)),
      next_(end.position),
      end_(next_),
      nextSequence_(end.nextSequence),
      requested_(next_),
      durable_(next_),
      background_([this] { workInBackground(); }) {}

void LogWriter::check() const {
  if (!failure_.empty()) throw TryLater(failure_);
}

char* LogWriter::reserve(size_t size) {
  check();
  if (next_.offset + size > segmentBytes_ && next_.offset > kFirstRecordOffset) {
    startSegment(size);
  } else if (current_.used + size > current_.buffer.size()) {
    handOver(current_.used, size);
  }
  return current_.buffer.data() + current_.used;
}

void LogWriter::startSegment(size_t room) {
  next_ = {next_.segment + 1, kFirstRecordOffset};
  enqueue(std::exchange(current_, {takeBuffer(room), {next_.segment, 0}, kFirstRecordOffset}));
  put(current_.buffer.data(), segments_.headOf(next_.segment));
  salt_ = segments_.saltOf(next_.segment);
  appended_ += kFirstRecordOffset;
}

// A marker rides on the next commit. It is how recovery tells rot in what was synced from a torn tail.
void LogWriter::appendMarker(Position synced) {
  char* record = reserve(recordSize(sizeof synced));
  put(record + sizeof(RecordHead), bytesOf(synced));
  seal(record, RecordType::commit, sizeof synced);
}

// A segment's file is made when its first record is written, so it is given one.
void LogWriter::roll() {
  const std::scoped_lock lock(mutex_);
  check();
  checkNotRefusing();
  startSegment(0);
  appendMarker(durable_);
  end_ = next_;
}

void LogWriter::refuseChanges(std::string cause) {
  const std::scoped_lock lock(mutex_);
  refusal_ = std::move(cause);
}

void LogWriter::requireWritable() {
  const std::scoped_lock lock(mutex_);
  checkNotRefusing();
}

void LogWriter::advanceTo(Position end, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  appended_ += bytes;
  next_ = end_ = requested_ = durable_ = end;
  progress_.notify_all();
}

void LogWriter::setSegmentBytes(uint32_t bytes) {
  const std::scoped_lock lock(mutex_);
  segmentBytes_ = bytes;
}

Position LogWriter::seal(char* record, RecordType type, size_t payloadBytes) {
  const Position position = next_;
  sealRecord(record, type, payloadBytes, salt_, position.offset);
  current_.used += recordSize(payloadBytes);
  appended_.store(appended() + recordSize(payloadBytes), std::memory_order_relaxed);
  next_.offset += static_cast<uint32_t>(recordSize(payloadBytes));
  if (current_.used >= kChunkBytes) handOver(blockStart(current_.used), 0);
  // The buffer is cold, and the next record's place can be fetched while its article is being routed.
  for (size_t at = current_.used; at < std::min(current_.used + 2048, current_.buffer.size()); at += 64)
    __builtin_prefetch(current_.buffer.data() + at, 1, 2);
  return position;
}

// `room` is for a record, after the part of a block that is carried over.
Buffer LogWriter::takeBuffer(size_t room) {
  if (spare_.empty() || room + kBlockBytes > kBufferBytes)
    return Buffer::ofBlocks(std::max(room + kBlockBytes, kBufferBytes));
  Buffer buffer = std::move(spare_.back());
  spare_.pop_back();
  return buffer;
}

// Queues the first `bytes` of the current chunk. The next one starts with the block that they end in.
void LogWriter::handOver(size_t bytes, size_t nextRoom) {
  const auto whole = static_cast<uint32_t>(blockStart(bytes));
  LogChunk next{takeBuffer(nextRoom), {current_.start.segment, current_.start.offset + whole}, current_.used - whole};
  put(next.buffer.data(), {current_.buffer.data() + whole, next.used});
  current_.used = bytes;
  enqueue(std::exchange(current_, std::move(next)));
}

void LogWriter::enqueue(LogChunk chunk) {
  queuedBytes_ += chunk.used;
  queue_.push_back(std::move(chunk));
  if (!inTurn_) work_.notify_one();
}

Position LogWriter::end() {
  const std::scoped_lock lock(mutex_);
  return end_;
}

Position LogWriter::durable() {
  const std::scoped_lock lock(mutex_);
  return durable_;
}

size_t LogWriter::spareBytes() {
  const std::scoped_lock lock(mutex_);
  return spare_.size() * kBufferBytes;
}

void LogWriter::awaitRoom() {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [this] { return queuedBytes_ <= kMostQueued || !failure_.empty(); });
  check();
}

void LogWriter::requestDurable(Position position) {
  const std::scoped_lock lock(mutex_);
  requested_ = std::max(requested_, position);
  if (hasBackgroundWork()) work_.notify_one();
}

void LogWriter::awaitProgress(Position seen, bool& woken, std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  progress_.wait_for(lock, longest, [&] { return std::exchange(woken, false) || durable_ > seen; });
}

void LogWriter::wake(bool& woken) {
  const std::scoped_lock lock(mutex_);
  woken = true;
  progress_.notify_all();
}

void LogWriter::awaitDurable(Position position) {
  Lock lock(mutex_);
  while (durable_ < position) {
    check();
    requested_ = std::max(requested_, position);  // in case the background thread has the next turn
    inTurn_ ? progress_.wait(lock) : takeTurn(lock, true);
  }
}

std::string LogWriter::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void LogWriter::fail(std::string cause) {
  if (failure_.empty()) failure_ = std::move(cause);
  work_.notify_one();
  progress_.notify_all();
}

void LogWriter::abandon(std::string cause) {
  const std::scoped_lock lock(mutex_);
  fail(std::move(cause));
}

void LogWriter::stop(bool trim) {
  Lock lock(mutex_);
  const bool sound = failure_.empty();
  fail("the store is closed");
  progress_.wait(lock, [this] { return !inTurn_; });
  lock.unlock();
  if (background_.joinable()) background_.join();
  try {
    if (trim && sound) tail_.trim();
  } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): the next start cuts them off
  }
}

void LogWriter::workInBackground() {
  for (Lock lock(mutex_);;) {
    work_.wait(lock, [this] { return hasBackgroundWork() || !failure_.empty(); });
    if (!failure_.empty()) return;
    takeTurn(lock, requested_ > durable_);
  }
}

// Only one thread is at the disk at a time, since the kernel tells a failure to just one caller.
void LogWriter::takeTurn(Lock& lock, bool committing) {
  inTurn_ = true;
  try {
    committing ? commit(lock) : writeNext(lock);
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) lock.lock();
    fail(error.what());
  }
  inTurn_ = false;
  progress_.notify_all();
  if (hasBackgroundWork()) work_.notify_one();
}

void LogWriter::writeNext(Lock& lock) {
  check();
  LogChunk chunk = std::move(queue_.front());
  queue_.pop_front();
  const uint32_t segmentBytes = segmentBytes_;
  lock.unlock();
  tail_.write(chunk, segmentBytes);
  lock.lock();
  if (std::exchange(queuedBytes_, queuedBytes_ - chunk.used) > kMostQueued) progress_.notify_all();
  if (chunk.buffer.size() == kBufferBytes && spare_.size() < kMostSpare) spare_.push_back(std::move(chunk.buffer));
}

void LogWriter::commit(Lock& lock) {
  const LogEnd covered{next_, nextSequence_};
  handOver(current_.used, 0);
  for (size_t left = queue_.size(); left > 0; --left) writeNext(lock);
  lock.unlock();
  tail_.sync();
  endFile_.write(covered);
  lock.lock();
  durable_ = covered.position;
  appendMarker(durable_);
}

}  // namespace tidings
