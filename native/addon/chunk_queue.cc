#include "addon/chunk_queue.h"

#include <algorithm>
#include <chrono>

#include "system/bytes.h"

namespace tidings {

constexpr size_t kFullAt = size_t{2} << 20;
// Waking the reader for every chunk costs more than parsing the chunk, so it lingers for a fuller read.
// It does not at first, since a small batch's sender is waiting.
constexpr uint64_t kLingerFromChunk = 16;
constexpr auto kLinger = std::chrono::milliseconds(2);

bool ChunkQueue::push(std::string_view chunk) {
  std::unique_lock lock(mutex_);
  chunks_.push_back(chunk);
  queuedBytes_ += chunk.size();
  full_ = full_ || queuedBytes_ >= kFullAt;
  const bool room = !full_;
  const bool wake = queuedBytes_ >= wakeAt_;
  lock.unlock();
  if (wake) ready_.notify_one();
  return room;
}

void ChunkQueue::end(Ending ending) {
  const std::scoped_lock lock(mutex_);
  if (ended_) return;
  ended_ = true;
  ending_ = std::move(ending);
  ready_.notify_one();
}

void ChunkQueue::goOnWith(Source& rest) {
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  rest_ = &rest;
  ready_.notify_one();
}

uint64_t ChunkQueue::chunksRead() {
  const std::scoped_lock lock(mutex_);
  return chunksRead_;
}

size_t ChunkQueue::read(std::span<char> into) {
  std::unique_lock lock(mutex_);
  const auto ready = [this] { return ended_ || queuedBytes_ >= wakeAt_; };
  wakeAt_ = into.size();
  if (chunksRead_ >= kLingerFromChunk) ready_.wait_for(lock, kLinger, ready);
  wakeAt_ = 1;
  ready_.wait(lock, ready);
  if (chunks_.empty() && rest_ != nullptr) {
    lock.unlock();
    return rest_->read(into);
  }

  size_t done = 0;
  while (done < into.size() && !chunks_.empty()) {
    const std::string_view part = chunks_.front().substr(0, into.size() - done);
    lock.unlock();
    put(into.data() + done, part);
    lock.lock();
    done += part.size();
    queuedBytes_ -= part.size();
    chunks_.front().remove_prefix(part.size());
    if (!chunks_.front().empty()) break;
    chunks_.pop_front();
    ++chunksRead_;
  }
  if (full_ && queuedBytes_ <= kFullAt / 2) {
    full_ = false;
    drained_();
  }
  return done;
}

}  // namespace tidings
