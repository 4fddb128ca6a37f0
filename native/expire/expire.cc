#include "expire/expire.h"

#include "expire/scan.h"
#include "store/reclaim.h"

namespace tidings {
namespace {

// If even an empty log would leave no room, it is not the articles that are in the way.
uint64_t bytesToEvict(Store& store) {
  const Room room = store.room();
  return store.budget().evict && room.bytes + static_cast<int64_t>(room.logBytes) > 0 ? room.shortfall : 0;
}

}  // namespace

ExpireReport Expirer::run(const ExpireRequest& request, Stopwatch& watch) {
  std::unique_lock one(running_, std::defer_lock);
  if (!request.dryRun) one.lock();
  ExpireReport report;
  Archive archive(disk_, store_, settings_.archive, report.errors);
  Scan scan(store_, settings_, policy_, archive, request, report, watch);
  try {
    checkNotStopped();
    if (request.dryRun) {
      scan.expire([this](const Scan::Step& /*step*/) { checkNotStopped(); });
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
  const uint64_t shortfall = store_.room().shortfall;
  scan.expire(afterStep);
  giveSpaceBack(report.freedBytes > 0 || shortfall > 0);
  if (const uint64_t bytes = bytesToEvict(store_); bytes > 0) {
    scan.evict(bytes, afterStep);
    if (report.evicted > 0) giveSpaceBack(true);
  }
  watch.enter(Stage::sync);
  if (report.expiredLinks + report.freedBytes + report.forgotten + report.reclaimedBytes > 0) store_.checkpoint();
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
  return known;
}

void Expirer::stop() {
  stopped_ = true;
  const std::scoped_lock idle(running_);
}

}  // namespace tidings
