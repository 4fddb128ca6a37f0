#include "log/log_writer.h"

#include <algorithm>

#include "system/errors.h"

namespace tidings {
namespace {

// Writes end on multiples of this, so the kernel can use large pages and never writes one page twice.
constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kBufferBytes = kChunkBytes + (size_t{128} << 10);
// Together these bound what a small upload's sync has to wait for.
constexpr size_t kMostQueued = size_t{4} << 20;
constexpr size_t kMostUnsynced = size_t{16} << 20;
constexpr size_t kSyncsPerSegment = 16;

}  // namespace

LogWriter::LogWriter(Segments& segments, LogEndFile endFile, LogEnd end, uint32_t segmentBytes)
    : segments_(segments),
      endFile_(std::move(endFile)),
      segmentBytes_(segmentBytes),
      current_{Buffer(kBufferBytes), end.position, 0, {}, {}},
      salt_(segments.saltOf(end.position.segment)),
      next_(end.position),
      end_(next_),
      nextSequence_(end.nextSequence),
      wanted_(next_),
      flushed_(next_),
      due_(end),
      committed_(next_),
      durable_(next_),
      file_(segments.open(next_.segment)),
      fileNumber_(next_.segment),
      started_(next_.offset / kChunkBytes * kChunkBytes),
      writer_([this] { guard(&LogWriter::keepWriting); }),
      syncer_([this] { guard(&LogWriter::keepSyncing); }) {}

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
  handOver(current_.used, room);
  current_.start = next_ = {next_.segment + 1, kFirstRecordOffset};
  salt_ = segments_.saltOf(next_.segment);
  appended_ += kFirstRecordOffset;
}

void LogWriter::appendMarker(Position synced) {
  char* record = reserve(recordSize(sizeof synced));
  put(record + sizeof(RecordHead), bytesOf(synced));
  seal(record, RecordType::commit, sizeof synced);
}

// A segment's file is made when its first record is written, so it is given one.
void LogWriter::roll() {
  const std::scoped_lock lock(mutex_);
  check();
  startSegment(0);
  appendMarker(durable_);
  end_ = next_;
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
  const size_t boundary = next_.offset / kChunkBytes * kChunkBytes;
  if (boundary > current_.start.offset) handOver(boundary - current_.start.offset, 0);
  // The buffer is cold, and the next record's place can be fetched while its article is being routed.
  for (size_t at = current_.used; at < std::min(current_.used + 2048, current_.buffer.size()); at += 64)
    __builtin_prefetch(current_.buffer.data() + at, 1, 2);
  return position;
}

// Queues the first `bytes` of the current chunk; the rest starts the next one.
void LogWriter::handOver(size_t bytes, size_t nextRoom) {
  Chunk next{{},
             {current_.start.segment, current_.start.offset + static_cast<uint32_t>(bytes)},
             current_.used - bytes,
             {},
             {}};
  if (!spare_.empty() && nextRoom <= kBufferBytes) {
    next.buffer = std::move(spare_.back());
    spare_.pop_back();
  } else {
    next.buffer = Buffer(std::max(nextRoom, kBufferBytes));
  }
  put(next.buffer.data(), {current_.buffer.data() + bytes, next.used});
  current_.used = bytes;
  queuedBytes_ += bytes;
  queue_.push_back(std::exchange(current_, std::move(next)));
  work_.notify_one();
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
  if (position <= wanted_) return;
  wanted_ = position;
  work_.notify_one();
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
  requestDurable(position);
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return durable_ >= position || !failure_.empty(); });
  if (durable_ < position) check();
}

std::string LogWriter::failure() {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void LogWriter::fail(std::string cause) {
  if (failure_.empty()) failure_ = std::move(cause);
  work_.notify_one();
  syncWork_.notify_one();
  progress_.notify_all();
}

void LogWriter::abandon(std::string cause) {
  const std::scoped_lock lock(mutex_);
  fail(std::move(cause));
}

void LogWriter::stop() {
  abandon("the store is closed");
  if (writer_.joinable()) writer_.join();
  if (syncer_.joinable()) syncer_.join();
}

void LogWriter::guard(void (LogWriter::*loop)(std::unique_lock<std::mutex>&)) {
  std::unique_lock lock(mutex_);
  try {
    (this->*loop)(lock);
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) lock.lock();
    fail(error.what());
  }
}

// Queues all that has been appended.
void LogWriter::flush(std::optional<Position> publishes) {
  if (wanted_ > flushed_) current_.commits = {flushed_ = next_, nextSequence_};
  current_.publishes = publishes;
  handOver(current_.used, 0);
}

// Those who come while a commit is under way are flushed together, with its marker.
void LogWriter::keepWriting(std::unique_lock<std::mutex>& lock) {
  const auto flushIsDue = [this] { return wanted_ > flushed_ && flushed_ == committed_; };
  for (;;) {
    work_.wait(lock, [&] { return !queue_.empty() || flushIsDue() || !failure_.empty(); });
    check();
    if (flushIsDue()) flush(std::nullopt);
    Chunk chunk = std::move(queue_.front());
    queue_.pop_front();
    if (chunk.used > 0) write(chunk, lock);
    const bool madeRoom = std::exchange(queuedBytes_, queuedBytes_ - chunk.used) > kMostQueued;
    due_ = chunk.commits.value_or(due_);
    durable_ = chunk.publishes.value_or(durable_);
    if (syncIsDue()) syncWork_.notify_one();
    if (madeRoom || chunk.publishes) progress_.notify_all();
    if (chunk.buffer.size() == kBufferBytes && spare_.size() < 8) spare_.push_back(std::move(chunk.buffer));
  }
}

void LogWriter::write(const Chunk& chunk, std::unique_lock<std::mutex>& lock) {
  if (chunk.start.segment != fileNumber_) {
    awaitSynced(written_, lock);  // only the last segment may ever be torn
    lock.unlock();
    std::shared_ptr<File> next = segments_.create(fileNumber_ = chunk.start.segment);
    lock.lock();
    file_ = std::move(next);
    started_ = 0;
    written_ += kFirstRecordOffset;
  }
  awaitSynced(written_ - std::min<uint64_t>(written_, kMostUnsynced), lock);
  lock.unlock();
  file_->write(chunk.start.offset, {chunk.buffer.data(), chunk.used});
  segments_.resized(fileNumber_, chunk.start.offset + chunk.used);
  const uint64_t whole = (chunk.start.offset + chunk.used) / kChunkBytes * kChunkBytes;
  if (whole > started_) file_->startWriteback(started_, whole - started_);
  started_ = std::max(started_, whole);
  lock.lock();
  written_ += chunk.used;
}

void LogWriter::awaitSynced(uint64_t bytes, std::unique_lock<std::mutex>& lock) {
  if (syncedBytes_ >= bytes) return;
  neededBytes_ = bytes;
  syncWork_.notify_one();
  work_.wait(lock, [&] { return syncedBytes_ >= bytes || !failure_.empty(); });
  check();
}

// A long upload is synced as it goes, so that the device works alongside it and little is left for the end.
bool LogWriter::syncIsDue() const {
  return due_.position > committed_ || neededBytes_ > syncedBytes_ ||
         written_ - syncedBytes_ >= segmentBytes_ / kSyncsPerSegment;
}

// Only this thread syncs, since the kernel tells a failure to just one caller. The marker is written before anyone
// is told, but rides on the next sync. It is how recovery tells rot in what was synced from a torn tail.
void LogWriter::keepSyncing(std::unique_lock<std::mutex>& lock) {
  for (;;) {
    syncWork_.wait(lock, [this] { return syncIsDue() || !failure_.empty(); });
    check();
    const LogEnd covered = due_;
    const bool commits = covered.position > committed_;
    const uint64_t bytes = written_;
    const std::shared_ptr<File> file = file_;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    file->sync();
    syncNanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    ++syncs_;
    if (!file->stillNamed()) throw TryLater("the newest segment of the article log was removed while it was in use");
    if (commits) endFile_.write(covered);
    lock.lock();
    syncedBytes_ = bytes;
    work_.notify_one();
    if (!commits) continue;
    committed_ = covered.position;
    appendMarker(committed_);
    flush(committed_);
  }
}

}  // namespace tidings
