// Commits one article: judges it, numbers it, routes it and appends it. take() has the steps in their order.
#pragma once

#include "intake/cancels.h"
#include "intake/filter_hits.h"
#include "intake/placement.h"

namespace tidings {

// Where an accepted article went. The views are good until the next article.
struct Filed {
  const Groups& groups;  // that the links are in
  std::span<const Link> links;
  ConstBits sites;
  int64_t arrivalMs = 0;
  size_t storedBytes = 0;
};

// Serves one source.
class Filer {
 public:
  Filer(Store& store, const Settings& settings, const LiveSettings& live, const Policy& policy, const Origin& origin,
        Canceller canceller, FilterHits& filterHits);

  enum class Need : uint8_t {
    nothing,
    room,
    localRoom,  // within local-bytes
    numbers,    // those of links() are not reserved yet
    clock,      // its verdict or its age would rest on a clock that may be wrong
    target,     // the locks of the article at targetToRead() must be read
    script,     // the filter script has yet to see it
  };

  // Leaves the verdict and its detail in the candidate, unless it needs something first.
  Need take(Transaction& transaction, Candidate& candidate, const ClockReading& clock, const Room& room);
  [[nodiscard]] uint64_t targetToRead() const { return targetToRead_; }
  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] Filed filed(const ReadView& view) const {
    return {placement_.groupsIn(view), links_, sites_, arrivalMs_, storedBytes_};
  }

 private:
  bool isNew(Transaction& transaction, Candidate& candidate, int64_t nowMs);
  bool isTimely(const ReadView& view, Candidate& candidate, int64_t now) const;
  bool mustWaitForClock(const ReadView& view, const Candidate& candidate, const ClockReading& clock);
  [[nodiscard]] bool dependsOnClock(const ReadView& view, int64_t date, const ClockReading& clock) const;
  bool placeAndFilter(Transaction& transaction, Candidate& candidate, int64_t nowMs);
  bool passesFilters(Candidate& candidate, int64_t nowMs);
  void number(const ReadView& view, const Candidate& candidate);
  void raiseMarksToLinks(Transaction& transaction) const;
  [[nodiscard]] bool isFree(const ReadView& view, uint32_t group, uint64_t number) const;
  void route(const ReadView& view, const Candidate& candidate, size_t storedBytes);
  void append(Transaction& transaction, const Candidate& candidate, const Rewrite& rewrite);

  Store& store_;
  ClockGuard& clockGuard_;
  const LiveSettings& live_;
  const Policy& policy_;
  const Origin& origin_;
  const std::string pathPrefix_;
  const bool importing_;
  const ImportMode mode_;
  Rehearsal* const rehearsal_;
  Placement placement_;
  Canceller canceller_;
  FilterHits& filterHits_;

  // Of the article in hand.
  uint64_t targetToRead_ = 0;
  Extras extras_;  // its note for the trace, and what it cancels
  std::string extraBytes_;
  int64_t arrivalMs_ = 0;
  size_t storedBytes_ = 0;
  std::vector<Link> links_;
  bool renumbered_ = false;
  ConstBits sites_;
  std::string xref_;
};

}  // namespace tidings
