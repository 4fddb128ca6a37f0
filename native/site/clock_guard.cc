#include "site/clock_guard.h"

#include <cstdlib>
#include <utility>

namespace tidings {

constexpr int64_t kLargestStepMs = 3'600'000;
constexpr int64_t kLongestStopMs = 24 * kLargestStepMs;
constexpr int kWitnessesNeeded = 10;

ClockReading ClockGuard::read() {
  const std::scoped_lock lock(mutex_);
  const int64_t nowMs = clock_();
  const int64_t uptimeMs = options_.uptime();
  const int64_t expectedMs = trustedMs_ == 0 ? nowMs : trustedMs_ + (uptimeMs - uptimeMs_);
  const int64_t leapMs = nowMs - expectedMs;
  const bool believed = leapMs >= -kLargestStepMs && leapMs <= (sinceStart_ ? kLongestStopMs : kLargestStepMs);
  trustedMs_ = believed ? nowMs : expectedMs;
  uptimeMs_ = uptimeMs;
  if (believed) {
    sinceStart_ = false;
    witnesses_ = 0;
  }
  return {nowMs, trustedMs_, nowMs < options_.earliestMs, std::max(nowMs, trustedMs_) < options_.earliestMs,
          sinceStart_};
}

void ClockGuard::confirm() {
  const std::scoped_lock lock(mutex_);
  trustedMs_ = clock_();
  uptimeMs_ = options_.uptime();
  sinceStart_ = false;
}

void ClockGuard::witness(const ClockReading& reading, int64_t dateMs) {
  const int64_t marginMs = std::min(std::abs(reading.nowMs - reading.trustedMs) / 2, kLongestStopMs);
  const std::scoped_lock lock(mutex_);
  witnesses_ = std::abs(dateMs - reading.nowMs) < marginMs ? witnesses_ + 1 : 0;
  // That reading is what is confirmed, in case the clock has leapt again since.
  if (witnesses_ == kWitnessesNeeded) trustedMs_ = reading.nowMs;
}

}  // namespace tidings
