#include "feed/shared_feed_queue.h"

#include <algorithm>

#include "store/follower.h"

namespace tidings {
namespace {

constexpr size_t kWidestWindow = 4096;
constexpr size_t kMostSetAside = 20'000;
constexpr size_t kMostRepeatsNoted = 1000;
constexpr size_t kParkedShown = 100;
constexpr int kEagerEnough = 100;
constexpr uint32_t kBreaksToPark = 2;
constexpr uint32_t kDeferralsToPark = 12;
constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry = std::chrono::minutes(1);
constexpr std::chrono::milliseconds kParkedRetry = std::chrono::hours(1);

bool isFinal(const Reply& reply) { return reply.kind <= Reply::Kind::withheld; }

std::chrono::milliseconds pauseAfter(uint32_t tries) {
  return std::min(kFirstRetry * (1 << std::min(tries - 1, 10U)), kLongestRetry);
}

bool stillQueued(const ReadView& view, uint32_t site, uint64_t sequence) {
  const Found found = view.at(sequence);
  return found && view.isQueued(site, found);
}

}  // namespace

std::vector<Offer> SharedFeedQueue::take(Store& store, size_t most, size_t mostBytes, bool idle) {
  const std::scoped_lock lock(mutex_);
  const auto site = store.readAhead([this](const ReadView& view) { return followFeed(view); });
  if (!site) return {};
  const Wanted wanted{most, mostBytes, idle};
  std::vector<Offer> offers = takeDue(store, *site, wanted, SteadyTime());  // those that were given back
  for (int tried = 0; tried < 3 && offers.empty(); ++tried) {
    turn_ = (turn_ + 1) % 3;
    if (turn_ == 0) offers = takeScanned(store, *site, wanted, fresh_);
    if (turn_ == 1) offers = takeDue(store, *site, wanted, steadyNow());
    if (turn_ == 2) offers = takeOverflow(store, *site, wanted);
  }
  std::ranges::sort(offers, {}, &Offer::sequence);
  return offers;
}

// Catches up with what others have put into the queue, or taken out of it.
std::optional<uint32_t> SharedFeedQueue::followFeed(const ReadView& view) {
  const auto site = view.findFeed(site_);
  if (!site) return site;
  const Feed& feed = view.feed(*site);
  if (std::exchange(requeues_, feed.requeues) != feed.requeues) {
    // Going back to the start would put the whole overflow before new articles, so then the sweep finds the requeued.
    restartSweep();
    fresh_ = overflow_ > 0 ? Scan{fresh_.next, fresh_.next} : Scan{};
  }
  if (std::exchange(dropped_, feed.counts.dropped) != feed.counts.dropped) {
    std::erase_if(later_, [&](const auto& item) {
      if (stillQueued(view, *site, item.second.sequence)) return false;
      letGo(item.second.sequence);
      return true;
    });
  }
  return site;
}

std::vector<Offer> SharedFeedQueue::takeDue(Store& store, uint32_t site, const Wanted& wanted, SteadyTime now) {
  std::vector<Offer> offers;
  size_t bytes = 0;
  for (auto due = later_.begin();
       due != later_.end() && due->first <= now && offers.size() < wanted.most && bytes < wanted.mostBytes;) {
    const Offer offer = due->second;
    if (offer.breaks > 0 && (!wanted.idle || !offers.empty())) break;
    due = later_.erase(due);
    if (!store.readAhead([&](const ReadView& view) { return stillQueued(view, site, offer.sequence); })) {
      letGo(offer.sequence);
      continue;
    }
    offers.push_back(offer);
    bytes += offer.size;
    if (offer.breaks > 0) break;
  }
  return offers;
}

// Whatever is queued behind the scan for new articles, and is not out, belongs to the overflow.
std::vector<Offer> SharedFeedQueue::takeOverflow(Store& store, uint32_t site, const Wanted& wanted) {
  if (!sweep_) {
    if (overflow_ == 0) sweeps_ = 0;
    if (overflow_ == 0 || steadyNow() < sweepAt_) return {};
    sweep_ = Scan{0, 0, fresh_.next};
    unswept_ = std::exchange(overflow_, 0);
  }
  std::vector<Offer> offers = takeScanned(store, site, wanted, *sweep_);
  for (Offer& offer : offers) {
    offer.deferrals = 1;
    offer.takenBefore = taken_;
    deferred_.insert(offer.sequence);
  }
  unswept_ -= std::min(unswept_, offers.size());
  if (offers.empty() && sweep_->next >= sweep_->end) {
    sweep_.reset();
    unswept_ = 0;
    sweepAt_ = steadyNow() + pauseAfter(++sweeps_);
  }
  return offers;
}

std::vector<Offer> SharedFeedQueue::takeScanned(Store& store, uint32_t site, const Wanted& wanted, Scan& scan) {
  std::vector<Offer> offers;
  size_t bytes = 0;
  const auto take = [&](const ReadView& /*view*/, const Found& found) {
    if (offers.size() == wanted.most || bytes >= wanted.mostBytes || found.sequence() >= scan.end) return false;
    const uint64_t gap = std::exchange(scan.gapFrom, found.sequence() + 1);
    if (!out_.insert(found.sequence()).second) return true;
    offers.push_back({gap, found.sequence(), requeues_, found->size});
    bytes += found->size;
    return true;
  };
  Follower follower(store, scan.next, site);
  while (follower.step(take) && follower.position() < scan.end) continue;
  scan.next = follower.position();
  if (offers.empty() && follower.aheadOfDisk()) store.requestDurable(store.end());
  return offers;
}

void SharedFeedQueue::restartSweep() {
  // A sweep that is cut short may have been on its way to requeued articles, which are not counted.
  if (sweep_) overflow_ = std::max<size_t>(overflow_ + std::exchange(unswept_, 0), 1);
  sweep_.reset();
  sweepAt_ = {};
}

void SharedFeedQueue::letGo(uint64_t sequence) {
  out_.erase(sequence);
  deferred_.erase(sequence);
  parked_.erase(sequence);
}

bool SharedFeedQueue::await(Store& store, std::chrono::milliseconds longest) {
  Follower news(store, 0);
  for (bool waited = false;; waited = true) {
    const std::vector<Offer> offers = take(store, 1, 1, true);
    giveBack(offers, false);
    if (!offers.empty() || waited) return !offers.empty();
    news.wait(longest);
  }
}

// A neighbour that fails on everything is in trouble itself, so an article is parked only once others have got through.
void SharedFeedQueue::setAside(Reply& reply) {
  Offer& offer = reply.offer;
  if (offer.breaks + offer.deferrals == 0) offer.takenBefore = taken_;
  ++(reply.kind == Reply::Kind::broke ? offer.breaks : offer.deferrals);
  const bool hopeless = offer.breaks >= kBreaksToPark || offer.deferrals >= kDeferralsToPark;
  const bool park = reply.kind == Reply::Kind::unreadable || (hopeless && taken_ > offer.takenBefore);
  if (reply.kind == Reply::Kind::deferred) lastDeferral_ = reply.text;
  // One that breaks connections has more room, since only its count of breaks has it sent alone.
  if (later_.size() >= (offer.breaks > 0 ? 2 * kMostSetAside : kMostSetAside) && !parked_.contains(offer.sequence)) {
    letGo(offer.sequence);
    if (offer.sequence >= fresh_.next) return;  // after a requeue, that scan comes to it again
    if (overflow_ == 0 && !sweep_) sweepAt_ = steadyNow() + pauseAfter(sweeps_ + 1);
    ++(sweep_ && offer.sequence >= sweep_->next && offer.sequence < sweep_->end ? unswept_ : overflow_);
    return;
  }
  deferred_.erase(offer.sequence);
  if (park) parked_[offer.sequence] = {reply.id, reply.text};
  if (!park && reply.kind == Reply::Kind::deferred) deferred_.insert(offer.sequence);
  later_.emplace(steadyNow() + (park ? kParkedRetry : pauseAfter(offer.breaks + offer.deferrals)), offer);
}

void SharedFeedQueue::record(Store& store, EventLog& remarks, std::vector<Reply>& replies) {
  if (replies.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (Reply& reply : replies) {
    const bool taken = reply.kind == Reply::Kind::taken;
    taken_ += taken ? 1 : 0;
    eagerness_ = std::clamp(eagerness_ + (taken ? 1 : -20), 0, 2 * kEagerEnough);
    isFinal(reply) ? letGo(reply.offer.sequence) : setAside(reply);
  }
  narrowFor_ -= std::min(narrowFor_, replies.size());
  acknowledge(store, remarks, replies);
  replies.clear();
}

void SharedFeedQueue::note(const Transaction& transaction, EventLog& remarks, const Reply& reply) const {
  // A flood of repeated deferrals would push every other reply out.
  if (reply.kind == Reply::Kind::deferred && reply.offer.deferrals > 1 && later_.size() > kMostRepeatsNoted) return;
  const bool routine = reply.kind <= Reply::Kind::notLocal || reply.kind == Reply::Kind::deferred;
  remarks.note(transaction, routine ? Verdict::accepted : Verdict::unwanted, reply.hash, reply.id, reply.text);
}

void SharedFeedQueue::acknowledge(Store& store, EventLog& remarks, std::span<const Reply> replies) {
  const bool noting = store.room().reserved;
  store.writeAhead([&](Transaction& transaction) {
    const std::optional<uint32_t> site = transaction.findFeed(site_);
    if (!site) return;
    Acknowledgement range{0, 0, *site};
    for (const Reply& reply : replies) {
      if (noting) note(transaction, remarks, reply);
      if (!isFinal(reply)) continue;
      const Offer& offer = reply.offer;
      const uint64_t from = offer.requeues == transaction.feed(*site).requeues ? offer.from : offer.sequence;
      if (from != range.to) {
        if (range.to > 0) transaction.acknowledge(range);
        range.from = from;
      }
      range.to = offer.sequence + 1;
    }
    if (range.to > 0) transaction.acknowledge(range);
    remarks.flush(transaction, 0, site_);
  });
}

void SharedFeedQueue::giveBack(std::span<const Offer> offers, bool broke) {
  const std::scoped_lock lock(mutex_);
  for (const Offer& offer : offers) later_.emplace(SteadyTime(), offer);
  if (!broke || offers.empty()) return;
  narrowWindow_ = std::max<size_t>(offers.size() / 8, 1);
  narrowFor_ = offers.size();
}

void SharedFeedQueue::forget(uint64_t sequence) {
  const std::scoped_lock lock(mutex_);
  letGo(sequence);
}

void SharedFeedQueue::retryNow() {
  const std::scoped_lock lock(mutex_);
  const SteadyTime now = steadyNow();
  for (const auto& [due, offer] : std::exchange(later_, {})) later_.emplace(std::min(due, now), offer);
  restartSweep();
}

size_t SharedFeedQueue::window() {
  const std::scoped_lock lock(mutex_);
  return narrowFor_ > 0 ? narrowWindow_ : kWidestWindow;
}

bool SharedFeedQueue::wantsAll() {
  const std::scoped_lock lock(mutex_);
  return eagerness_ >= kEagerEnough;
}

SharedFeedQueue::Backlog SharedFeedQueue::backlog() {
  const std::scoped_lock lock(mutex_);
  Backlog backlog{deferred_.size() + overflow_ + unswept_, lastDeferral_, parked_.size(), {}};
  for (auto one = parked_.begin(); one != parked_.end() && backlog.firstParked.size() < kParkedShown; ++one)
    backlog.firstParked.push_back(one->second);
  return backlog;
}

SharedFeedQueue::Standing SharedFeedQueue::standingOf(uint64_t sequence) {
  const std::scoped_lock lock(mutex_);
  if (parked_.contains(sequence)) return Standing::parked;
  const bool inOverflow = overflow_ + unswept_ > 0 && sequence < fresh_.next && !out_.contains(sequence);
  return inOverflow || deferred_.contains(sequence) ? Standing::deferred : Standing::inLine;
}

}  // namespace tidings
