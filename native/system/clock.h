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

}  // namespace tidings
