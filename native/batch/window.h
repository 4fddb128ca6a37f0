// Random access to the part of a stream that has not been released yet.
// What is within `reach` of the released point is held in one buffer; anything further is spilled.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "batch/source.h"
#include "system/bytes.h"
#include "system/spill.h"

namespace tidings {

class Window {
 public:
  // The stream is cut off at `limit` bytes.
  Window(Source& source, const Scratch& scratch, size_t reach, uint64_t limit)
      : source_(source), spill_(scratch), reach_(reach), limit_(limit) {}

  // At least `want` bytes from `offset`, or fewer only if the stretch ends first.
  // Earlier views stay good until the beforeRead callback is next called.
  std::string_view at(uint64_t offset, size_t want) {
    return offset + want <= end_ ? held(offset) : fetch(offset, want);
  }

  // For changing, in place, bytes within reach that at() has returned.
  char* writable(uint64_t offset) { return buffer_.data() + (offset - start_); }

  // Nothing before `offset` will be asked for again.
  void release(uint64_t offset) { released_ = offset; }
  [[nodiscard]] uint64_t released() const { return released_; }

  void beforeRead(std::function<void()> callback) { beforeRead_ = std::move(callback); }

  // These three are for after at() has come up short.
  [[nodiscard]] const Ending& ending() const { return ending_; }
  [[nodiscard]] uint64_t length() const { return taken_; }
  bool resume();

 private:
  [[nodiscard]] std::string_view held(uint64_t offset) const {
    if (offset >= end_) return {};
    return {buffer_.data() + (offset - start_), end_ - offset};
  }
  std::string_view fetch(uint64_t offset, size_t want);
  std::string_view fetchFar(uint64_t offset, size_t want);
  void makeRoom();
  bool extend();
  size_t take(std::span<char> into);

  Source& source_;
  Buffer buffer_;  // holds [start_, end_)
  Spill spill_;    // holds [taken_ - spill_.size(), taken_), and so all from end_ on
  Buffer far_;
  uint64_t start_ = 0;
  uint64_t end_ = 0;
  uint64_t taken_ = 0;
  uint64_t released_ = 0;
  size_t reach_;
  uint64_t limit_;
  bool ended_ = false;
  Ending ending_;
  std::function<void()> beforeRead_;
};

}  // namespace tidings
