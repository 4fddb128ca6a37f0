// Commits one article: judges it, numbers it, routes it and appends it. take() has the steps in their order.
#pragma once

#include <map>
#include <unordered_set>

#include "intake/cancels.h"
#include "intake/placement.h"

namespace tidings {

// Where an accepted article went. The views are good until the next article.
struct Filed {
  std::span<const Link> links;
  ConstBits sites;
  int64_t arrivalMs = 0;
  std::span<const std::string_view> unmade;  // in a dry run, further groups that would have been made for it
};

// Serves one source.
class Filer {
 public:
  Filer(const Settings& settings, const LiveSettings& live, const Policy& policy, const Origin& origin,
        Canceller canceller, std::map<std::string, uint64_t>& filterHits);

  enum class Need : uint8_t {
    nothing,
    room,
    target,  // the locks of the article at awaited() must be read
  };

  // Leaves the verdict and its detail in the candidate, unless it needs something first.
  Need take(Transaction& transaction, Candidate& candidate, int64_t nowMs, const Room& room);
  [[nodiscard]] uint64_t awaited() const { return awaited_; }
  [[nodiscard]] Filed filed() const { return {links_, sites_, arrivalMs_, placement_.toCreate()}; }

 private:
  bool isNew(Transaction& transaction, Candidate& candidate, int64_t nowMs);
  bool isTimely(const ReadView& view, Candidate& candidate, int64_t now) const;
  bool hasPlace(Transaction& transaction, Candidate& candidate, int64_t nowMs);
  bool passesFilters(Candidate& candidate, int64_t nowMs);
  void number(const Groups& groups, const Candidate& candidate);
  void route(const ReadView& view, const Candidate& candidate, size_t storedBytes);
  void append(Transaction& transaction, const Candidate& candidate, const Rewrite& rewrite);

  const LiveSettings& live_;
  const Policy& policy_;
  const Origin& origin_;
  const std::string pathPrefix_;
  const bool importing_;
  const ImportMode mode_;
  Placement placement_;
  Canceller canceller_;
  std::map<std::string, uint64_t>& filterHits_;
  std::unordered_set<uint64_t> pretended_;  // halves of the hashes that a dry run would have accepted

  // Of the article in hand.
  uint64_t awaited_ = 0;
  Extras extras_;
  std::string extraBytes_;
  int64_t arrivalMs_ = 0;
  std::vector<Link> links_;
  ConstBits sites_;
  std::string xref_;
};

}  // namespace tidings
