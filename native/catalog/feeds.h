// The neighbours' queues. An article holds its own set of sites, so a queue is only a note of what is
// settled, and filing costs nothing per feed: depths are tallied from history when someone asks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/history.h"
#include "catalog/range_set.h"
#include "log/records.h"
#include "log/serial.h"

namespace tidings {

struct FeedCounts {
  uint64_t queued = 0;
  uint64_t queuedBytes = 0;
  uint64_t sent = 0;
  uint64_t dropped = 0;  // their bytes went, or an operator dropped them, before they were sent
};

struct Feed {
  std::string name;
  bool inSys = false;  // a site taken out of sys keeps its id, and what is queued for it
  RangeSet settled;    // nothing with one of these sequence numbers is waiting
  FeedCounts counts;
  RangeSet dropped;       // the part of `settled` that an operator dropped
  uint64_t requeues = 0;  // a cursor from before the last one no longer names just the articles served
};

class Feeds {
 public:
  explicit Feeds(const History& history) : history_(history) {}

  void define(const Definition& definition);
  // Makes sure that every site of a set has a feed, even if the record that defined it was lost.
  void cover(ConstBits sites);
  // Without regard to case.
  [[nodiscard]] std::optional<uint32_t> find(std::string_view name) const;
  [[nodiscard]] const std::vector<Feed>& all() const { return feeds_; }

  // Brings the counts up to date. The calls below need that done first.
  void tally(uint64_t nextSequence);
  [[nodiscard]] bool waiting(uint32_t site, const Found& found) const {
    return found->stored() && testBit(found.sites(), site) && !feeds_[site].settled.contains(found.sequence());
  }
  [[nodiscard]] bool waitingAnywhere(const Found& found) const;
  // What is queued for each site, counted afresh from history.
  [[nodiscard]] std::vector<FeedCounts> recount() const;
  void setCounts(uint32_t site, const FeedCounts& counts) { feeds_[site].counts = counts; }
  Found oldest(uint32_t site);
  // Takes the articles in a range out of the queue, and counts them as sent.
  void acknowledge(const Acknowledgement& acknowledgement);
  // The same, but they count as dropped.
  void discard(const Acknowledgement& range);
  // Puts stored articles, in rising order, into the queue, before the site is added to their sets.
  void requeue(uint32_t site, std::span<const uint64_t> sequences);
  // Takes an article out of every queue that still has it, and returns the set of those.
  std::vector<uint64_t> drop(const Found& found);

  void encode(ByteWriter& writer) const;
  void decode(ByteReader& reader);

  uint32_t revision = 0;  // of sys; 0 until it is first saved

 private:
  void growTo(size_t count);
  uint64_t takeOut(const Acknowledgement& range);

  const History& history_;
  std::vector<Feed> feeds_;
  uint64_t tallied_ = 1;
};

}  // namespace tidings
