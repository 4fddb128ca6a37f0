// Real, user and system time. The CPU time is the whole process's, so trials run in a process of their own.
#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cstdint>

namespace tidings {

// Seconds, for `count` of something.
struct Cost {
  uint64_t count = 0;
  double real = 0;
  double user = 0;
  double sys = 0;
};

// `work` returns the count.
template <typename Work>
Cost costOf(Work work) {
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  const auto start = std::chrono::steady_clock::now();
  const uint64_t count = work();
  const std::chrono::duration<double> real = std::chrono::steady_clock::now() - start;
  getrusage(RUSAGE_SELF, &after);
  return {count, real.count(), seconds(after.ru_utime) - seconds(before.ru_utime),
          seconds(after.ru_stime) - seconds(before.ru_stime)};
}

}  // namespace tidings
