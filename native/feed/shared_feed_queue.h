// Shares one feed's queue among the connections that push it, and keeps what has to be offered again. It lives in
// memory only: an article stays in the queue until it is settled, so a restart just offers it afresh. Thread-safe.
//
// Only so many deferred articles have a timer each. The rest are the overflow: nothing is kept of them but a count, and
// a sweep of the feed finds them again. New articles, timers and the sweep take turns, so none holds up another.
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
  // One that is withheld, or is no local post where only those go, was never offered.
  enum class Kind : uint8_t { taken, declined, notLocal, rejected, withheld, deferred, unreadable, broke };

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

  struct Backlog {
    size_t deferred = 0;
    std::string lastDeferral;  // the neighbour's reply
    size_t parked = 0;
    std::vector<Parked> firstParked;
  };

  enum class Standing : uint8_t { inLine, deferred, parked };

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
  Backlog backlog();
  // Of an article that is queued.
  Standing standingOf(uint64_t sequence);

 private:
  // A walk along the feed.
  struct Scan {
    uint64_t next = 0;
    uint64_t gapFrom = 0;
    uint64_t end = UINT64_MAX;
  };

  struct Wanted {
    size_t most;
    size_t mostBytes;
    bool idle;
  };

  std::optional<uint32_t> followFeed(const ReadView& view);
  std::vector<Offer> takeDue(Store& store, uint32_t site, const Wanted& wanted, SteadyTime now);
  std::vector<Offer> takeOverflow(Store& store, uint32_t site, const Wanted& wanted);
  std::vector<Offer> takeScanned(Store& store, uint32_t site, const Wanted& wanted, Scan& scan);
  void setAside(Reply& reply);
  void letGo(uint64_t sequence);
  void restartSweep();
  void note(const Transaction& transaction, EventLog& remarks, const Reply& reply) const;
  void acknowledge(Store& store, EventLog& remarks, std::span<const Reply> replies);

  const std::string site_;
  std::mutex mutex_;  // taken before any view of the store
  Scan fresh_;        // for articles that have not been offered
  uint64_t requeues_ = 0;
  uint64_t dropped_ = 0;
  unsigned turn_ = 0;
  std::unordered_set<uint64_t> out_;       // in flight or set aside
  std::unordered_set<uint64_t> deferred_;  // those of them that have been put off, and are not parked
  std::multimap<SteadyTime, Offer> later_;
  std::optional<Scan> sweep_;
  size_t unswept_ = 0;   // of the overflow, those ahead of the sweep under way
  size_t overflow_ = 0;  // and the others
  uint32_t sweeps_ = 0;
  SteadyTime sweepAt_;
  std::string lastDeferral_;
  std::map<uint64_t, Parked> parked_;
  uint64_t taken_ = 0;
  int eagerness_ = 0;
  size_t narrowWindow_ = 0;
  size_t narrowFor_ = 0;
};

}  // namespace tidings
