#include "query/overview_follower.h"

#include "query/overview.h"

namespace tidings {

// Lets a busy site's articles gather.
constexpr std::chrono::milliseconds kOverviewPause{10};

void OverviewFollower::expectReaders(bool expected) {
  const std::scoped_lock lock(mutex_);
  wanted_ = expected && !stopping_ && cache_.usualCapacity() > 0;
  if (wanted_ && !thread_.joinable()) thread_ = std::thread([this] { run(); });
  changed_.notify_one();
}

void OverviewFollower::stop() {
  std::thread running;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    wanted_ = false;
    running.swap(thread_);
  }
  if (!running.joinable()) return;
  changed_.notify_one();
  follower_.wake();
  running.join();
}

void OverviewFollower::run() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return wanted_ || stopping_; });
    if (stopping_) return;
    lock.unlock();
    std::chrono::milliseconds pause = kOverviewPause;
    try {
      catchUp();
      follower_.wait(std::chrono::minutes(1));
    } catch (const std::exception&) {  // a reader who asks for those articles meets the trouble too, and is told
      pause = std::chrono::seconds(1);
    }
    lock.lock();
    changed_.wait_for(lock, pause, [this] { return stopping_; });
  }
}

void OverviewFollower::catchUp() {
  ArticleReader reader(store_, ArticleReader::Use::bulk);
  std::vector<uint64_t> sequences;
  std::string overview;
  for (bool more = true; more && wanted_;) {
    // Any older ones would only be pushed out again.
    const uint64_t end = store_.readAhead([](const ReadView& view) { return view.totals().nextSequence; });
    follower_.moveTo(std::max(follower_.position(), end - std::min(end, cache_.usualCapacity())));
    sequences.clear();
    more = follower_.step([&](const ReadView& /*view*/, const Found& found) {
      if (found->state == State::live && found->size <= kLongestArticle && !store_.isRemote(found))
        sequences.push_back(found.sequence());
      return true;
    });
    reader.start(sequences);
    for (auto records = reader.next(); !records.empty() && wanted_; records = reader.next()) {
      for (const ArticleRecord& record : records) {
        overview.clear();
        appendOverview(overview, record.article);
        cache_.add(record.head.sequence, overview);
      }
    }
  }
}

}  // namespace tidings
