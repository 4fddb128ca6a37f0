#include "expire/expire.h"

#include "expire/scan.h"
#include "store/reclaim.h"

namespace tidings {
namespace {

// If even an empty log would leave no room, it is not the articles that are in the way.
uint64_t bytesToEvict(Store& store) {
  const Room room = store.room();
  return store.space().budget().evict && room.bytes + static_cast<int64_t>(room.logBytes) > 0 ? room.shortfall : 0;
}

void giveSpaceBack(Relay& relay, Reclaimer& reclaimer, bool freedSome, Stopwatch& watch) {
  watch.enter(Stage::tree);
  if (relay.tree) relay.tree->awaitPruned();
  watch.enter(Stage::reclaim);
  reclaimer.run(freedSome);
}

void runForReal(Relay& relay, Scan& scan, ExpireReport& report, Stopwatch& watch) {
  Reclaimer reclaimer(relay, report.reclaimedBytes);
  const uint64_t shortfall = relay.store.room().shortfall;
  const auto pause = [&] {
    const During reclaiming(watch, Stage::reclaim);
    reclaimer.deleteDead();
    relay.store.checkpoint();
  };
  scan.expire(pause);
  giveSpaceBack(relay, reclaimer, report.freedBytes > 0 || shortfall > 0, watch);
  if (const uint64_t bytes = bytesToEvict(relay.store); bytes > 0) {
    scan.evict(bytes, pause);
    if (report.evicted > 0) giveSpaceBack(relay, reclaimer, true, watch);
  }
  watch.enter(Stage::sync);
  if (report.expiredLinks + report.freedBytes + report.forgotten + report.reclaimedBytes > 0) relay.store.checkpoint();
}

}  // namespace

ExpireReport expire(Relay& relay, const ExpireRequest& request, Stopwatch& watch) {
  std::unique_lock one(relay.expiring, std::defer_lock);
  if (!request.dryRun) one.lock();
  ExpireReport report;
  Scan scan(relay, request, report, watch);
  try {
    if (request.dryRun) {
      scan.expire({});
    } else {
      runForReal(relay, scan, report, watch);
    }
  } catch (const TryLater& error) {
    report.failure = error.what();
  }
  scan.itemise();
  watch.enter(Stage::scan);
  return report;
}

bool removeArticle(Relay& relay, std::string_view id, bool forget) {
  relay.store.room();  // gives up the reserve if need be
  const bool known = relay.store.view([&, hash = relay.hashOf(id)](Store::Access& catalog) {
    const Found found = catalog->history.find(hash);
    if (!found) return false;
    const std::array marks = {Mark{found.sequence(), State::removed, 0}, Mark{found.sequence(), State::forgotten, 0}};
    catalog.mark(std::span(marks).first(forget ? 2 : 1));
    return true;
  });
  if (relay.tree) relay.tree->awaitPruned();
  return known;
}

}  // namespace tidings
