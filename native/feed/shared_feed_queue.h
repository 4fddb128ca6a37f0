// Shares one feed's queue among the connections that push it, and keeps what has to be offered again. It lives in
// memory only: an article stays in the queue until it is settled, so a restart just offers it afresh. Thread-safe.
#pragma once

#include <map>
#include <unordered_set>

#include "site/event_log.h"
#include "store/store.h"

namespace tidings {

struct Offer {
  uint64_t from = 0;  // nothing in [from, sequence) was queued, so settling that too keeps the feed's ranges few
  uint64_t sequence = 0;
  uint64_t requeues = 0;  // the feed's count when that was so
  uint32_t size = 0;
  uint32_t deferrals = 0;
  uint32_t breaks = 0;
  uint64_t takenBefore = 0;  // how many the neighbour had taken when this one first failed
};

// What a neighbour said of an article.
struct Reply {
  enum class Kind : uint8_t { taken, declined, rejected, deferred, unreadable, broke };

  Kind kind = Kind::taken;
  Offer offer;
  Hash128 hash;
  std::string id;
  std::string text;
};

class SharedFeedQueue {
 public:
  struct Parked {
    std::string id;
    std::string reply;
  };

  explicit SharedFeedQueue(std::string site) : site_(std::move(site)) {}

  // Durable articles, in order. One that a connection has broken on comes alone, and only to one that is `idle`.
  std::vector<Offer> take(Store& store, size_t most, size_t mostBytes, bool idle);
  // Returns whether take() may give something.
  bool await(Store& store, std::chrono::milliseconds longest);
  void record(Store& store, EventLog& remarks, std::vector<Reply>& replies);
  // They were not answered. If the connection broke, fewer are sent at once for a while, to find the one to blame.
  void giveBack(std::span<const Offer> offers, bool broke);
  // Its bytes have gone.
  void forget(uint64_t sequence);
  void retryNow();

  // How many may wait for their replies on one connection.
  size_t window();
  // Whether the neighbour has wanted so nearly everything that asking first is a waste.
  bool wantsAll();
  // The count, and the first few.
  std::pair<size_t, std::vector<Parked>> parked();

 private:
  void scan(Store& store, size_t most, size_t mostBytes, std::vector<Offer>& into);
  void setAside(Reply& reply);
  void acknowledge(Store& store, EventLog& remarks, std::span<const Reply> replies);

  const std::string site_;
  std::mutex mutex_;  // taken before any view of the store
  uint64_t next_ = 0;
  uint64_t gapFrom_ = 0;
  uint64_t requeues_ = 0;
  std::unordered_set<uint64_t> out_;  // in flight or set aside
  std::multimap<SteadyTime, Offer> later_;
  std::map<uint64_t, Parked> parked_;
  uint64_t taken_ = 0;
  int eagerness_ = 0;
  size_t narrowWindow_ = 0;
  size_t narrowFor_ = 0;
};

}  // namespace tidings
