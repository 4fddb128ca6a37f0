// Goes through history, oldest first, a few thousand entries for each spell with the store's lock, and marks what
// goes. It opens an article only to archive it. A dry run does the same sums and marks nothing.
#pragma once

#include <functional>

#include "expire/archive.h"
#include "expire/expire.h"
#include "expire/terms.h"

namespace tidings {

class Scan {
 public:
  // Called without the lock after every few hundred thousand changes, so that their memory can be given back.
  using Pause = std::function<void()>;

  Scan(Relay& relay, const ExpireRequest& request, ExpireReport& report, Stopwatch& watch);

  void expire(const Pause& pause);
  // After expire(): removes the oldest articles that are not inside a min, until they come to `bytes` of the log.
  void evict(uint64_t bytes, const Pause& pause);
  // Fills in the report's groups and lines.
  void itemise();

 private:
  Terms termsInForce();
  void sweep(const Pause& pause);
  std::optional<uint64_t> step(uint64_t from);
  void settleCopied();
  void visit(const Feeds& feeds, const Found& found);
  void visitToEvict(const Feeds& feeds, const Found& found);
  size_t findDue(const Found& found);
  bool askForCopies(const Found& found);
  void settle(const Feeds& feeds, const Found& found, size_t links);
  bool holdOrDrop(const Feeds& feeds, const Found& found);
  void forgetIfOld(const Found& found);
  void commit(Store::Access& catalog);
  [[nodiscard]] int64_t ageOf(const Found& found) const { return nowMs_ - (int64_t{found->arrival} * 1000); }

  Relay& relay_;
  const ExpireRequest& request_;
  ExpireReport& report_;
  Stopwatch& watch_;
  Archive archive_;
  const int64_t holdMs_;
  const int64_t realNowMs_;
  int64_t nowMs_;
  const uint64_t end_;        // articles that come during the run are left alone
  std::vector<Loss> losses_;  // by group
  Terms terms_;

  bool evicting_ = false;
  int64_t toEvict_ = 0;
  std::vector<Link> due_;  // of the entry in hand
  std::vector<Copy> copies_;
  std::vector<Mark> marks_;
  uint64_t changedPage_ = UINT64_MAX;
  size_t changedPages_ = 0;
};

}  // namespace tidings
