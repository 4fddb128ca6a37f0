// Decides cancels, under the store's lock and so in the order of the log. What it decides goes into the article's
// record, and the catalog carries it out.
#pragma once

#include "intake/candidate.h"

namespace tidings {

class Canceller {
 public:
  Canceller(Relay& relay, Cancels mode) : relay_(relay), mode_(mode) {}

  // The sequence number of the article whose locks must be read first, or 0.
  [[nodiscard]] uint64_t mustRead(const Catalog& catalog, const Candidate& candidate) const;
  // For an article that is being accepted: what it does to its target, and what an early key does to it.
  void decide(const Catalog& catalog, const Candidate& candidate, int64_t nowMs, Extras& extras);

 private:
  std::string aim(const Catalog& catalog, const Candidate& candidate, int64_t nowMs, Extras& extras);
  std::string await(const Found& target, const Candidate& candidate, int64_t nowMs, Extras& extras);

  Relay& relay_;
  const Cancels mode_;
};

}  // namespace tidings
