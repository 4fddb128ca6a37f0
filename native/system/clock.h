// Calendar time is passed in, so that tests can let days go by.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace tidings {

// Milliseconds since 1970.
using Clock = std::function<int64_t()>;

inline int64_t systemClock() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

// For pauses and deadlines, which no change to the calendar may move.
using SteadyTime = std::chrono::steady_clock::time_point;
inline SteadyTime steadyNow() { return std::chrono::steady_clock::now(); }

// The same as a Clock, from no set start.
inline int64_t steadyClock() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(steadyNow().time_since_epoch()).count();
}

}  // namespace tidings
