// Decides cancels, within a transaction and so in the order of the log. What it decides goes into the article's
// record, and the catalog carries it out.
#pragma once

#include "intake/candidate.h"
#include "site/event_log.h"
#include "site/settings.h"

namespace tidings {

class Canceller {
 public:
  Canceller(const Hash128& key, EventLog& remarks, Cancels mode) : key_(key), remarks_(remarks), mode_(mode) {}

  // The sequence number of the article whose locks must be read first, or 0.
  [[nodiscard]] uint64_t mustRead(const ReadView& view, const Candidate& candidate) const;
  // For an article that is being accepted: what it does to its target, and what an early key does to it.
  void decide(const Transaction& transaction, const Candidate& candidate, int64_t nowMs, Extras& extras);

 private:
  std::string applyToTarget(const Transaction& transaction, const Candidate& candidate, int64_t nowMs, Extras& extras);
  std::string keepForLater(const Transaction& transaction, const Found& target, const Candidate& candidate,
                           int64_t nowMs, Extras& extras);

  const Hash128& key_;
  EventLog& remarks_;
  const Cancels mode_;
};

}  // namespace tidings
