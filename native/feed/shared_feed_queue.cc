#include "feed/shared_feed_queue.h"

#include <algorithm>

#include "store/follower.h"

namespace tidings {
namespace {

constexpr size_t kWidestWindow = 4096;
constexpr size_t kMostSetAside = 20'000;
constexpr size_t kParkedShown = 100;
constexpr int kEagerEnough = 100;
constexpr uint32_t kBreaksToPark = 2;
constexpr uint32_t kDeferralsToPark = 12;
constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry = std::chrono::minutes(1);
constexpr std::chrono::milliseconds kParkedRetry = std::chrono::hours(1);

bool isFinal(const Reply& reply) { return reply.kind <= Reply::Kind::rejected; }

}  // namespace

std::vector<Offer> SharedFeedQueue::take(Store& store, size_t most, size_t mostBytes, bool idle) {
  const std::scoped_lock lock(mutex_);
  std::vector<Offer> offers;
  size_t bytes = 0;
  const SteadyTime now = steadyNow();
  for (auto due = later_.begin();
       due != later_.end() && due->first <= now && offers.size() < most && bytes < mostBytes;) {
    const Offer offer = due->second;
    if (offer.breaks > 0 && (!idle || !offers.empty())) break;
    due = later_.erase(due);
    const bool queued = store.readAhead([&](const ReadView& view) {
      const auto site = view.findFeed(site_);
      const Found found = view.at(offer.sequence);
      return site && found && view.isQueued(*site, found);
    });
    if (!queued) {
      out_.erase(offer.sequence);
      parked_.erase(offer.sequence);
      continue;
    }
    offers.push_back(offer);
    bytes += offer.size;
    if (offer.breaks > 0) return offers;
  }
  if (offers.empty() && later_.size() < kMostSetAside) scan(store, most, mostBytes, offers);
  std::ranges::sort(offers, {}, &Offer::sequence);
  return offers;
}

void SharedFeedQueue::scan(Store& store, size_t most, size_t mostBytes, std::vector<Offer>& into) {
  const std::optional<uint32_t> site = store.readAhead([this](const ReadView& view) {
    const auto found = view.findFeed(site_);
    if (!found) return found;
    if (std::exchange(requeues_, view.feed(*found).requeues) != view.feed(*found).requeues) next_ = gapFrom_ = 0;
    return found;
  });
  if (!site) return;
  size_t bytes = 0;
  const auto take = [&](const ReadView& /*view*/, const Found& found) {
    if (into.size() == most || bytes >= mostBytes) return false;
    const uint64_t gap = std::exchange(gapFrom_, found.sequence() + 1);
    if (!out_.insert(found.sequence()).second) return true;
    into.push_back({gap, found.sequence(), requeues_, found->size});
    bytes += found->size;
    return true;
  };
  Follower follower(store, next_, *site);
  while (follower.step(take)) continue;
  next_ = follower.position();
  if (into.empty() && follower.aheadOfDisk()) store.requestDurable(store.end());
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
  if (park) parked_[offer.sequence] = {reply.id, reply.text};
  const auto pause = std::min(kFirstRetry * (1 << std::min(offer.breaks + offer.deferrals - 1, 10U)), kLongestRetry);
  later_.emplace(steadyNow() + (park ? kParkedRetry : pause), offer);
}

void SharedFeedQueue::record(Store& store, EventLog& remarks, std::vector<Reply>& replies) {
  if (replies.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (Reply& reply : replies) {
    const bool taken = reply.kind == Reply::Kind::taken;
    taken_ += taken ? 1 : 0;
    eagerness_ = std::clamp(eagerness_ + (taken ? 1 : -20), 0, 2 * kEagerEnough);
    if (!isFinal(reply)) {
      setAside(reply);
      continue;
    }
    out_.erase(reply.offer.sequence);
    parked_.erase(reply.offer.sequence);
  }
  narrowFor_ -= std::min(narrowFor_, replies.size());
  acknowledge(store, remarks, replies);
  replies.clear();
}

void SharedFeedQueue::acknowledge(Store& store, EventLog& remarks, std::span<const Reply> replies) {
  const bool noting = store.room().reserved;
  store.writeAhead([&](Transaction& transaction) {
    const std::optional<uint32_t> site = transaction.findFeed(site_);
    if (!site) return;
    Acknowledgement range{0, 0, *site};
    for (const Reply& reply : replies) {
      const bool routine = reply.kind != Reply::Kind::rejected && reply.kind <= Reply::Kind::deferred;
      if (noting)
        remarks.note(transaction, routine ? Verdict::accepted : Verdict::unwanted, reply.hash, reply.id, reply.text);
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
  out_.erase(sequence);
  parked_.erase(sequence);
}

void SharedFeedQueue::retryNow() {
  const std::scoped_lock lock(mutex_);
  for (const auto& item : std::exchange(later_, {})) later_.emplace(SteadyTime(), item.second);
}

size_t SharedFeedQueue::window() {
  const std::scoped_lock lock(mutex_);
  return narrowFor_ > 0 ? narrowWindow_ : kWidestWindow;
}

bool SharedFeedQueue::wantsAll() {
  const std::scoped_lock lock(mutex_);
  return eagerness_ >= kEagerEnough;
}

std::pair<size_t, std::vector<SharedFeedQueue::Parked>> SharedFeedQueue::parked() {
  const std::scoped_lock lock(mutex_);
  std::vector<Parked> first;
  for (auto one = parked_.begin(); one != parked_.end() && first.size() < kParkedShown; ++one)
    first.push_back(one->second);
  return {parked_.size(), std::move(first)};
}

}  // namespace tidings
