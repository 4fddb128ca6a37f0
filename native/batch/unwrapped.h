// A stream with its layers of compression, wrapper lines, byte-order mark and leading blank lines taken off.
#pragma once

#include <deque>

#include "batch/expander.h"

namespace tidings {

class Unwrapped {
 public:
  // All of these must outlive it.
  Unwrapped(Source& source, const Scratch& scratch, const Limits& limits, Stopwatch& watch, Expansion* file = nullptr);

  Window& window() { return windows_.back(); }
  // Its first bytes; good until the window is next read.
  [[nodiscard]] std::string_view start() const { return start_; }
  // Empty unless it has too many layers, and so cannot be read.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  [[nodiscard]] bool compressed() const { return !expanders_.empty(); }
  // The number of the line that it starts on.
  [[nodiscard]] uint64_t firstLine() const { return firstLine_; }

 private:
  std::string_view skipPreamble();

  std::deque<Expander> expanders_;
  std::deque<Window> windows_;
  std::string_view start_;
  std::string refusal_;
  uint64_t firstLine_ = 1;
};

}  // namespace tidings
