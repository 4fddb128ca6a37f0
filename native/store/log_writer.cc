#include "store/log_writer.h"

#include <algorithm>

#include "system/errors.h"

namespace tidings {
namespace {

// Writes end on multiples of this, so the kernel can use large pages and never writes one page twice.
constexpr size_t kChunkBytes = size_t{1} << 20;
constexpr size_t kBufferBytes = kChunkBytes + (size_t{128} << 10);
// Together these bound what a small upload's sync has to wait for.
constexpr size_t kMostQueued = size_t{2} << 20;
constexpr size_t kMostInFlight = size_t{6} << 20;

}  // namespace

LogWriter::LogWriter(Segments& segments, Position end, uint32_t segmentBytes)
    : segments_(segments),
      segmentBytes_(segmentBytes),
      current_{Buffer(kBufferBytes), end},
      salt_(segments.saltOf(end.segment)),
      next_(end),
      end_(end),
      wanted_(end),
      durable_(end),
      file_(segments.open(end.segment)),
      fileNumber_(end.segment),
      started_(end.offset / kChunkBytes * kChunkBytes),
      awaited_(started_),
      thread_([this] { run(); }) {}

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
  return position;
}

// Queues the first `bytes` of the current chunk; the rest starts the next one.
void LogWriter::handOver(size_t bytes, size_t nextRoom) {
  Chunk next{{}, {current_.start.segment, current_.start.offset + static_cast<uint32_t>(bytes)}, current_.used - bytes};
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

void LogWriter::awaitProgress(Position seen, std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  progress_.wait_for(lock, longest, [&] { return durable_ > seen || !failure_.empty(); });
  check();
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

void LogWriter::stop() {
  {
    const std::scoped_lock lock(mutex_);
    if (failure_.empty()) failure_ = "the store is closed";
  }
  work_.notify_one();
  progress_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void LogWriter::run() {
  std::unique_lock lock(mutex_);
  try {
    for (;;) {
      work_.wait(lock, [this] { return !queue_.empty() || wanted_ > durable_ || !failure_.empty(); });
      if (!failure_.empty()) return;
      if (wanted_ > durable_) {
        commit(lock);
      } else {
        writeQueued(lock);
      }
    }
  } catch (const std::exception& error) {
    if (!lock.owns_lock()) lock.lock();
    failure_ = error.what();
    progress_.notify_all();
  }
}

// The marker is written before anyone is told, but rides on the next sync. It is how recovery
// tells rot in what was synced from a torn tail.
void LogWriter::commit(std::unique_lock<std::mutex>& lock) {
  const Position synced = next_;
  handOver(current_.used, 0);
  writeQueued(lock);
  lock.unlock();
  const auto start = std::chrono::steady_clock::now();
  file_->sync();
  syncNanoseconds_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  ++syncs_;
  lock.lock();
  appendMarker(synced);
  handOver(current_.used, 0);
  writeQueued(lock);
  durable_ = synced;
  progress_.notify_all();
}

// Writes the chunks that are queued now, and none that come meanwhile.
void LogWriter::writeQueued(std::unique_lock<std::mutex>& lock) {
  for (size_t count = queue_.size(); count > 0; --count) {
    Chunk chunk = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (chunk.used > 0) write(chunk);
    lock.lock();
    queuedBytes_ -= chunk.used;
    if (chunk.buffer.size() == kBufferBytes && spare_.size() < 8) spare_.push_back(std::move(chunk.buffer));
    if (chunk.used > 0 && queuedBytes_ + chunk.used > kMostQueued) progress_.notify_all();
  }
}

void LogWriter::write(const Chunk& chunk) {
  if (chunk.start.segment != fileNumber_) {
    file_->sync();  // only the last segment may ever be torn
    file_ = segments_.create(chunk.start.segment);
    fileNumber_ = chunk.start.segment;
    started_ = awaited_ = 0;
    written_ += kFirstRecordOffset;
  }
  file_->write(chunk.start.offset, {chunk.buffer.data(), chunk.used});
  segments_.resized(fileNumber_, chunk.start.offset + chunk.used);
  written_ += chunk.used;
  const uint64_t whole = (chunk.start.offset + chunk.used) / kChunkBytes * kChunkBytes;
  if (whole > started_) file_->startWriteback(started_, whole - started_);
  started_ = std::max(started_, whole);
  if (started_ - awaited_ > kMostInFlight) {
    file_->awaitWriteback(awaited_, started_ - kMostInFlight - awaited_);
    awaited_ = started_ - kMostInFlight;
  }
}

}  // namespace tidings
