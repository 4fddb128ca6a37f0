// A site's settings: those that are fixed while it is open, and those that an operator can change meanwhile.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "policy/explist.h"
#include "policy/filter.h"
#include "policy/filter_script.h"
#include "site/clock_guard.h"

namespace tidings {

enum class UnknownGroups : uint8_t { automatic, create, junk };
enum class Cancels : uint8_t { locked, all, none };

struct FixedSettings {
  std::string archive;
  std::string spoolTree;      // empty for none
  bool expiresEarly = false;  // someone watches the room and runs expire, so with eviction an upload may wait for it
  Limits limits;
  size_t overviewCacheBytes = size_t{32} << 20;
  Clock clock = systemClock;  // for what only records the time; decisions ask the guard
  ClockOptions clockOptions;
};

// The disk budget can change too, and is the store's.
struct LiveSettings {
  std::string site;
  std::string pathAlias;  // empty for none
  UnknownGroups unknownGroups = UnknownGroups::automatic;
  int64_t holdMs = 14 * kMsPerDay;
  int64_t graceMs = 7 * kMsPerDay;  // for which unattended runs of expire leave a removed group's articles
  Cancels cancels = Cancels::locked;
  std::shared_ptr<Filters> filters;      // null if none is on
  std::shared_ptr<FilterScript> script;  // null if there is none
};

class Settings : public FixedSettings {
 public:
  Settings(FixedSettings fixed, LiveSettings live) : FixedSettings(std::move(fixed)), live_(std::move(live)) {}

  ClockGuard& clockGuard() const { return clockGuard_; }

  // A copy, so an upload or an expire that is under way keeps to what it began with.
  LiveSettings live() const {
    const std::scoped_lock lock(mutex_);
    return live_;
  }

  void change(LiveSettings live) {
    const std::scoped_lock lock(mutex_);
    if (live.filters && live_.filters) live.filters->keepCountsOf(*live_.filters);
    live_ = std::move(live);
  }

 private:
  mutable std::mutex mutex_;
  LiveSettings live_;
  mutable ClockGuard clockGuard_{clock, clockOptions};
};

}  // namespace tidings
