#include "batch/window.h"

#include <algorithm>

namespace tidings {

// One read, and so one turn at the store. It is small enough to stay in the processor's cache.
constexpr size_t kWindowReadBytes = size_t{256} << 10;

std::string_view Window::fetch(uint64_t offset, size_t want) {
  if (ended_ && end_ == taken_) return held(offset);
  if (beforeRead_) beforeRead_();
  if (offset + want - released_ > reach_) return fetchFar(offset, want);
  while (end_ < offset + want && extend()) {
  }
  return held(offset);
}

std::string_view Window::fetchFar(uint64_t offset, size_t want) {
  const std::span<char> room = far_.atLeast(std::max(want, kWindowReadBytes));
  while (taken_ < offset + want && !ended_) spill_.append({room.data(), take(room)});
  const size_t near = held(offset).copy(room.data(), want);
  if (offset + near >= taken_) return {room.data(), near};
  const uint64_t spillStart = taken_ - spill_.size();
  return {room.data(), near + spill_.read(offset + near - spillStart, room.subspan(near, want - near))};
}

bool Window::extend() {
  makeRoom();
  const std::span<char> room(buffer_.data() + (end_ - start_), kWindowReadBytes);
  size_t count = 0;
  if (end_ < taken_) {
    count = spill_.read(end_ - (taken_ - spill_.size()), room);
  } else {
    spill_.clear();
    count = take(room);
  }
  end_ += count;
  return count > 0;
}

// Leaves at least as much free as is kept, so that the bytes moved stay in proportion to the bytes read.
void Window::makeRoom() {
  if (buffer_.size() - (end_ - start_) >= kWindowReadBytes) return;
  const std::string_view kept = held(released_);
  if (const size_t wanted = (2 * kept.size()) + kWindowReadBytes; wanted > buffer_.size()) {
    Buffer larger(wanted + (kWindowReadBytes / 8));
    put(larger.data(), kept);
    buffer_ = std::move(larger);
  } else if (!kept.empty()) {
    std::memmove(buffer_.data(), kept.data(), kept.size());
  }
  start_ = end_ - kept.size();
}

size_t Window::take(std::span<char> into) {
  if (ended_) return 0;
  size_t count = source_.read(into);
  if (count == 0) {
    ended_ = true;
    ending_ = source_.ending();
  } else if (count > limit_ - taken_) {
    count = limit_ - taken_;
    ended_ = true;
    ending_ = {"the upload passes the limit of " + std::to_string(limit_) + " bytes (max-upload-bytes)", true};
  }
  taken_ += count;
  return count;
}

bool Window::resume() {
  if (taken_ == limit_ || !source_.resume()) return false;
  ended_ = false;
  ending_ = {};
  return true;
}

}  // namespace tidings
