// Notices when the calendar clock leaps. It keeps a second time, which moves on from the last believable reading by
// the machine's uptime. While the two disagree, nobody knows which is right, so callers take the harmless one.
// Thread-safe.
#pragma once

#include <algorithm>
#include <mutex>

#include "system/clock.h"

namespace tidings {

struct ClockOptions {
  Clock uptime = steadyClock;
  int64_t trustedMs = 0;   // the last believable reading before this start; 0 if there was none
  int64_t earliestMs = 0;  // a clock that reads less has never been set
};

struct ClockReading {
  int64_t nowMs = 0;
  int64_t trustedMs = 0;  // the same, unless the clock has leapt
  bool unset = false;
  bool neverSet = false;    // nor is there a trusted time, so an article could not be given its time of arrival
  bool sinceStart = false;  // no reading has been believed since the start, so the site may just have been stopped

  [[nodiscard]] bool leapt() const { return nowMs != trustedMs; }
  [[nodiscard]] bool mayBeBehind() const { return unset || nowMs < trustedMs; }
  // For deciding that something is old.
  [[nodiscard]] int64_t earlierMs() const { return std::min(nowMs, trustedMs); }
  // For noting when something began.
  [[nodiscard]] int64_t laterMs() const { return std::max(nowMs, trustedMs); }
};

class ClockGuard {
 public:
  ClockGuard(Clock clock, ClockOptions options) : clock_(std::move(clock)), options_(std::move(options)) { read(); }

  ClockReading read();
  // An operator says that the clock is right.
  void confirm();
  // The date of a new article from elsewhere. A run of dates that fit the clock confirms it.
  void witness(const ClockReading& reading, int64_t dateMs);

 private:
  const Clock clock_;
  const ClockOptions options_;
  std::mutex mutex_;
  int64_t trustedMs_ = options_.trustedMs;
  int64_t uptimeMs_ = options_.uptime();  // when that was so
  bool sinceStart_ = true;
  int witnesses_ = 0;
};

}  // namespace tidings
