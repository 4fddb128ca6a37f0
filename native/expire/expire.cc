#include "expire/expire.h"

#include <algorithm>

#include "expire/scan.h"
#include "store/reclaim.h"

namespace tidings {
namespace {

// Worked out from the state before the run and from what the scan frees, so that a dry run comes to the same figure.
// If even an empty log would leave no room, it is not the articles that are in the way.
Scan::Eviction evictionFor(Store& store, const Reclaimer::Survey& before, const Budget& budget, const Scan& scan) {
  if (!budget.evict) return {};
  const Room room = Reclaimer::roomAfter(store, before, budget, scan.freedBySegment(), scan.takenFromDisk());
  // The oldest articles are then in the bucket, and evicting them would free no disk.
  if (!room.capped && std::ranges::any_of(before.segments, &Reclaimer::Segment::remote)) return {};
  Scan::Eviction eviction{room.bytes + static_cast<int64_t>(room.logBytes) > 0 ? room.shortfall : 0, !room.capped, {}};
  for (const Reclaimer::Segment& one : before.segments) {
    if (one.compressed) eviction.weights[one.number] = one.weight();
  }
  return eviction;
}

}  // namespace

ExpireReport Expirer::run(const ExpireRequest& request, Stopwatch& watch, const OnDeparture& onDeparture) {
  std::unique_lock one(running_, std::defer_lock);
  if (!request.dryRun) one.lock();
  ExpireReport report;
  Archive archive(disk_, store_, settings_.archive, report.errors);
  Scan scan(store_, settings_, policy_, archive, request, report, watch, onDeparture);
  try {
    checkNotStopped();
    if (request.dryRun) {
      runDry(scan, request);
    } else {
      runForReal(scan, report, watch);
    }
  } catch (const TryLater& error) {
    report.failure = error.what();
  }
  scan.itemise();
  watch.enter(Stage::scan);
  return report;
}

void Expirer::runDry(Scan& scan, const ExpireRequest& request) {
  const auto afterStep = [this](const Scan::Step& /*step*/) { checkNotStopped(); };
  const Reclaimer::Survey before = Reclaimer::survey(store_);
  scan.expire(afterStep);
  const Scan::Eviction eviction = evictionFor(store_, before, request.budget.value_or(store_.budget()), scan);
  if (eviction.bytes > 0) scan.evict(eviction, afterStep);
}

void Expirer::runForReal(Scan& scan, ExpireReport& report, Stopwatch& watch) {
  Reclaimer reclaimer(store_, report.reclaimedBytes,
                      [this](uint64_t done, uint64_t total) { advance({Stage::reclaim, done, total}); });
  const auto afterStep = [&](const Scan::Step& step) {
    advance({Stage::scan, step.done, step.total});
    if (!step.checkpointDue) return;
    const During reclaiming(watch, Stage::reclaim);
    reclaimer.deleteDead();
    store_.checkpoint();
  };
  const auto giveSpaceBack = [&](bool freedSome) {
    watch.enter(Stage::tree);
    awaitFollowers_();
    watch.enter(Stage::reclaim);
    reclaimer.run(freedSome);
  };
  const Reclaimer::Survey before = Reclaimer::survey(store_);
  scan.expire(afterStep);
  giveSpaceBack(report.freedBytes > 0 || before.room.shortfall > 0);
  const Scan::Eviction eviction = evictionFor(store_, before, store_.budget(), scan);
  if (eviction.bytes > 0 && store_.room().shortfall > 0) {  // someone may have made room meanwhile
    scan.evict(eviction, afterStep);
    if (report.evicted > 0) giveSpaceBack(true);
  }
  watch.enter(Stage::sync);
  const int64_t rememberMs = store_.readAhead([this](const ReadView& view) { return policy_.explist(view)->remember; });
  store_.dropInnHistoryBefore((settings_.clockGuard().read().earlierMs() / 1000) - (rememberMs / 1000));
  if (report.expiredLinks + report.freedBytes + report.forgotten + report.reclaimedBytes > 0) store_.checkpoint();
}

Losses Expirer::lossesFrom(ExpireRequest proposal) {
  const auto dryRun = [this](const ExpireRequest& request, const OnDeparture& onDeparture) {
    Stopwatch watch(Stage::scan);
    const ExpireReport report = run(request, watch, onDeparture);
    if (!report.failure.empty()) throw TryLater(report.failure);
  };
  proposal.dryRun = true;
  proposal.nowMs = proposal.nowMs.value_or(settings_.clock());
  ExpireRequest asItIs;
  asItIs.dryRun = true;
  asItIs.nowMs = proposal.nowMs;
  asItIs.unattended = proposal.unattended;

  std::vector<uint64_t> heldAnyway;
  std::vector<uint64_t> goneAnyway;
  dryRun(asItIs, [&](const Departure& one) { (one.held ? heldAnyway : goneAnyway).push_back(one.sequence); });
  std::ranges::sort(goneAnyway);  // eviction begins again at the oldest
  Losses losses;
  dryRun(proposal, [&](const Departure& one) {
    if (std::ranges::binary_search(goneAnyway, one.sequence)) return;
    if (std::ranges::binary_search(heldAnyway, one.sequence) ? !one.held : one.leftGroups) ++losses.articles;
    losses.queueEntries += one.droppedEntries;
  });
  return losses;
}

WaitingGroups Expirer::waitingGroups(size_t limit) {
  const Grace grace{settings_.live().graceMs, settings_.clock()};
  std::vector<WaitingGroups::Group> all;
  store_.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    if (groups.activeCount() == groups.size()) return;
    for (uint32_t id = 0; id < groups.size(); ++id) {
      const Group& group = groups[id];
      const int64_t until = group.active() || group.articles.count() == 0 ? 0 : grace.endFor(group.created);
      if (until > 0) all.push_back({std::string(groups.name(id)), group.articles.count(), until});
    }
  });
  std::ranges::sort(all, {}, [](const WaitingGroups::Group& group) { return std::tie(group.untilMs, group.name); });
  const size_t count = all.size();
  all.resize(std::min(count, limit));
  return {count, std::move(all)};
}

void Expirer::checkNotStopped() const {
  if (stopped_) throw TryLater("the site was closed during the run");
}

void Expirer::advance(const ExpireProgress& progress) {
  checkNotStopped();
  const std::scoped_lock lock(reporting_);
  progress_ = progress;
}

ExpireProgress Expirer::progress() {
  const std::scoped_lock lock(reporting_);
  return progress_;
}

bool Expirer::remove(std::string_view id, bool forget) {
  const bool known = store_.write([&, hash = store_.hashOf(id)](Transaction& transaction) {
    const Found found = transaction.find(hash);
    if (!found) return false;
    const std::array marks = {Mark{found.sequence(), State::removed, 0}, Mark{found.sequence(), State::forgotten, 0}};
    transaction.mark(std::span(marks).first(forget ? 2 : 1));
    return true;
  });
  awaitFollowers_();
  return (forget && store_.forgetInInnHistory(id)) || known;
}

void Expirer::stop() {
  stopped_ = true;
  const std::scoped_lock idle(running_);
}

}  // namespace tidings
