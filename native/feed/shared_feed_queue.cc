#include "feed/shared_feed_queue.h"

#include <algorithm>

namespace tidings {
namespace {

constexpr size_t kWidestWindow = 4096;
constexpr size_t kMostSetAside = 20'000;
constexpr size_t kParkedShown = 100;
constexpr int kEagerEnough = 100;
constexpr uint32_t kChokesToPark = 2;
constexpr uint32_t kDeferralsToPark = 12;
constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry = std::chrono::minutes(1);
constexpr std::chrono::milliseconds kParkedRetry = std::chrono::hours(1);

bool settles(const Reply& reply) { return reply.kind <= Reply::Kind::rejected; }

}  // namespace

std::vector<Offer> Offers::take(Relay& relay, size_t most, size_t mostBytes, bool idle) {
  const std::scoped_lock lock(mutex_);
  std::vector<Offer> offers;
  size_t bytes = 0;
  const SteadyTime now = steadyNow();
  for (auto due = later_.begin();
       due != later_.end() && due->first <= now && offers.size() < most && bytes < mostBytes;) {
    const Offer offer = due->second;
    if (offer.chokes > 0 && (!idle || !offers.empty())) break;
    due = later_.erase(due);
    const Store::Access catalog(relay.store);
    const auto site = catalog->feeds.find(site_);
    const Found found = catalog->history.at(offer.sequence);
    if (!site || !found || !catalog->feeds.waiting(*site, found)) {
      out_.erase(offer.sequence);
      parked_.erase(offer.sequence);
      continue;
    }
    offers.push_back(offer);
    bytes += offer.size;
    if (offer.chokes > 0) return offers;
  }
  if (offers.empty() && later_.size() < kMostSetAside) scan(relay, most, mostBytes, offers);
  std::ranges::sort(offers, {}, &Offer::sequence);
  return offers;
}

// A page of history at a time, so the store's lock is soon given up.
void Offers::scan(Relay& relay, size_t most, size_t mostBytes, std::vector<Offer>& into) {
  LogWriter& log = relay.store.log();
  size_t bytes = 0;
  for (bool more = true; more;) {
    const Store::Access catalog(relay.store);
    const std::optional<uint32_t> site = catalog->feeds.find(site_);
    if (!site) return;
    const Feed& feed = catalog->feeds.all()[*site];
    if (std::exchange(requeues_, feed.requeues) != feed.requeues) next_ = gapFrom_ = 0;
    const uint64_t from = feed.settled.nextOutside(next_);
    const Position durable = log.durable();
    next_ = std::min(catalog->totals.nextSequence, History::firstOfPage(from) + HistoryPage::kSlots);
    more = next_ < catalog->totals.nextSequence;
    catalog->history.forEach(from, next_, [&](const Found& found) {
      if (!catalog->feeds.waiting(*site, found)) return true;
      if (found->position >= durable || into.size() == most || bytes >= mostBytes) {
        if (into.empty()) log.requestDurable(log.end());
        next_ = found.sequence();
        return more = false;
      }
      const uint64_t gap = std::exchange(gapFrom_, found.sequence() + 1);
      if (!out_.insert(found.sequence()).second) return true;
      into.push_back({gap, found.sequence(), requeues_, found->size});
      bytes += found->size;
      return true;
    });
  }
}

bool Offers::await(Relay& relay, std::chrono::milliseconds longest) {
  for (bool waited = false;; waited = true) {
    const Position seen = relay.store.log().durable();
    const std::vector<Offer> offers = take(relay, 1, 1, true);
    giveBack(offers, false);
    if (!offers.empty() || waited) return !offers.empty();
    relay.store.log().awaitProgress(seen, longest);
  }
}

// A neighbour that fails on everything is in trouble itself, so an article is parked only once others have got through.
void Offers::setAside(Reply& reply) {
  Offer& offer = reply.offer;
  if (offer.chokes + offer.deferrals == 0) offer.takenBefore = taken_;
  ++(reply.kind == Reply::Kind::choked ? offer.chokes : offer.deferrals);
  const bool hopeless = offer.chokes >= kChokesToPark || offer.deferrals >= kDeferralsToPark;
  const bool park = reply.kind == Reply::Kind::unreadable || (hopeless && taken_ > offer.takenBefore);
  if (park) parked_[offer.sequence] = {reply.id, reply.text};
  const auto pause = std::min(kFirstRetry * (1 << std::min(offer.chokes + offer.deferrals - 1, 10U)), kLongestRetry);
  later_.emplace(steadyNow() + (park ? kParkedRetry : pause), offer);
}

void Offers::record(Relay& relay, std::vector<Reply>& replies) {
  if (replies.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (Reply& reply : replies) {
    const bool taken = reply.kind == Reply::Kind::taken;
    taken_ += taken ? 1 : 0;
    eagerness_ = std::clamp(eagerness_ + (taken ? 1 : -20), 0, 2 * kEagerEnough);
    if (!settles(reply)) {
      setAside(reply);
      continue;
    }
    out_.erase(reply.offer.sequence);
    parked_.erase(reply.offer.sequence);
  }
  narrowFor_ -= std::min(narrowFor_, replies.size());
  settle(relay, replies);
  replies.clear();
}

void Offers::settle(Relay& relay, std::span<const Reply> replies) {
  const bool noting = relay.store.room().reserved;
  Store::Access catalog(relay.store);
  const std::optional<uint32_t> site = catalog->feeds.find(site_);
  if (!site) return;
  Acknowledgement range{0, 0, *site};
  for (const Reply& reply : replies) {
    const bool routine = reply.kind != Reply::Kind::rejected && reply.kind <= Reply::Kind::deferred;
    if (noting)
      relay.remarks.note(0, routine ? Verdict::accepted : Verdict::unwanted, reply.hash, reply.id, reply.text);
    if (!settles(reply)) continue;
    const Offer& offer = reply.offer;
    const uint64_t from = offer.requeues == catalog->feeds.all()[*site].requeues ? offer.from : offer.sequence;
    if (from != range.to) {
      if (range.to > 0) catalog.acknowledge(range);
      range.from = from;
    }
    range.to = offer.sequence + 1;
  }
  if (range.to > 0) catalog.acknowledge(range);
  relay.remarks.flush({relay.options.clock(), 0, 0, 0, site_});
}

void Offers::giveBack(std::span<const Offer> offers, bool broke) {
  const std::scoped_lock lock(mutex_);
  for (const Offer& offer : offers) later_.emplace(SteadyTime(), offer);
  if (!broke || offers.empty()) return;
  narrowWindow_ = std::max<size_t>(offers.size() / 8, 1);
  narrowFor_ = offers.size();
}

void Offers::forget(uint64_t sequence) {
  const std::scoped_lock lock(mutex_);
  out_.erase(sequence);
  parked_.erase(sequence);
}

void Offers::retryNow() {
  const std::scoped_lock lock(mutex_);
  for (const auto& item : std::exchange(later_, {})) later_.emplace(SteadyTime(), item.second);
}

size_t Offers::window() {
  const std::scoped_lock lock(mutex_);
  return narrowFor_ > 0 ? narrowWindow_ : kWidestWindow;
}

bool Offers::wantsAll() {
  const std::scoped_lock lock(mutex_);
  return eagerness_ >= kEagerEnough;
}

std::pair<size_t, std::vector<Offers::Parked>> Offers::parked() {
  const std::scoped_lock lock(mutex_);
  std::vector<Parked> first;
  for (auto one = parked_.begin(); one != parked_.end() && first.size() < kParkedShown; ++one)
    first.push_back(one->second);
  return {parked_.size(), std::move(first)};
}

}  // namespace tidings
