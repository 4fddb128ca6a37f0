#include "intake/cancels.h"

#include "article/cancel_lock.h"

namespace tidings {

uint64_t Canceller::mustRead(const ReadView& view, const Candidate& candidate) const {
  if (candidate.target.empty() || mode_ != Cancels::locked || candidate.keys.empty()) return 0;
  const Found target = view.find(candidate.targetHash);
  return target && target->stored() && target.sequence() != candidate.targetSequence ? target.sequence() : 0;
}

void Canceller::decide(const Transaction& transaction, const Candidate& candidate, int64_t nowMs, Extras& extras) {
  if (!candidate.target.empty()) {
    extras.note.append(extras.note.empty() ? "" : "; ");
    extras.note += (candidate.headers.has(Field::control) ? "it asks to cancel " : "it asks to supersede ") +
                   std::string(candidate.target) + ", " + applyToTarget(transaction, candidate, nowMs, extras);
  }
  if (mode_ == Cancels::none || !transaction.earlyKeys().awaits(candidate.hash)) return;
  const auto locks = printsOfLocks(key_, candidate.headers[Field::cancelLock]);
  extras.cancelled = transaction.earlyKeys().open(candidate.hash, locks, nowMs);
  remarks_.note(transaction, Verdict::unwanted, candidate.hash, candidate.id(),
                extras.cancelled ? "a cancel that came before it had its key"
                                 : "a cancel came before it, but did not have its key");
}

std::string Canceller::applyToTarget(const Transaction& transaction, const Candidate& candidate, int64_t nowMs,
                                     Extras& extras) {
  if (mode_ == Cancels::none) return "but this site obeys no cancels";
  if (candidate.salvaged) return "but what is salvaged is not obeyed";
  if (candidate.targetHash == candidate.hash) return "which is itself";
  if (mode_ == Cancels::locked && candidate.keys.empty()) return "but has no Cancel-Key of a known scheme";
  const Found target = transaction.find(candidate.targetHash);
  if (!target || target->state == State::lost) return keepForLater(transaction, target, candidate, nowMs, extras);
  if (!target->stored()) return "which had gone already";
  const std::string id(candidate.id());
  if (mode_ == Cancels::locked && !opensAny(candidate.keys, candidate.targetLocks)) {
    remarks_.note(transaction, Verdict::accepted, candidate.targetHash, candidate.target,
                  id + " asked to cancel it, without its key");
    return candidate.targetLocks.empty() ? "but that has no Cancel-Lock" : "but its key does not open that one's lock";
  }
  extras.cancels = target.sequence();
  remarks_.note(transaction, Verdict::unwanted, candidate.targetHash, candidate.target, "the cancel came in " + id);
  return "and was obeyed";
}

std::string Canceller::keepForLater(const Transaction& transaction, const Found& target, const Candidate& candidate,
                                    int64_t nowMs, Extras& extras) {
  if (mode_ == Cancels::locked) {
    for (const uint64_t key : candidate.keys) extras.keys.push_back({candidate.targetHash, key, nowMs});
    return "which had not come, so its key was kept";
  }
  if (target) {
    extras.cancels = target.sequence();
  } else {
    extras.blocks = candidate.targetHash;
  }
  remarks_.note(transaction, Verdict::unwanted, candidate.targetHash, candidate.target,
                "the cancel came before it, in " + std::string(candidate.id()));
  return "which had not come, and now counts as a duplicate";
}

}  // namespace tidings
