// Puts the overviews of the newest articles into the cache before anyone asks, since those are what readers ask for.
// It has a thread only on a site that expects readers, and nothing waits for it. Thread-safe.
#pragma once

#include <condition_variable>
#include <thread>

#include "query/overview_cache.h"
#include "store/follower.h"

namespace tidings {

class OverviewFollower {
 public:
  // A longer one is left until someone asks, so that a feed of binaries is not read back for nothing.
  static constexpr uint32_t kLongestArticle = uint32_t{64} << 10;

  OverviewFollower(Store& store, OverviewCache& cache) : store_(store), cache_(cache) {}
  OverviewFollower(const OverviewFollower&) = delete;
  OverviewFollower& operator=(const OverviewFollower&) = delete;
  ~OverviewFollower() { stop(); }

  // Does not wait.
  void expectReaders(bool expected);
  // For good.
  void stop();

 private:
  void run();
  void catchUp();

  Store& store_;
  OverviewCache& cache_;
  Follower follower_{store_, 1};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> wanted_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tidings
