#include "relay/turns.h"

namespace tidings {

constexpr auto kLongestWaitForRoom = std::chrono::seconds(10);

Candidate& Turns::next() {
  if (waiting_ == turn_.size()) turn_.emplace_back();
  return turn_[waiting_++];
}

bool Turns::flush() {
  const size_t count = std::exchange(waiting_, 0);
  if (count == 0) return false;
  const During writing(watch_, Stage::write);
  relay_.store.awaitRoom();
  for (size_t done = takeTurn(0, count); done < count; done = takeTurn(done, count)) awaitSpace(turn_[done]);
  return true;
}

// Returns how far it got before the budget stopped it.
size_t Turns::takeTurn(size_t from, size_t to) {
  const During routing(watch_, Stage::route);
  const auto written = static_cast<int64_t>(relay_.store.log().written());
  const Room room = relay_.store.room();
  // While the reserve is in use, refusals would use it up.
  const bool noting = room.reserved && !(origin_.import && origin_.import->dryRun);
  Store::Access catalog(relay_.store);
  const int64_t nowMs = relay_.options.clock();
  for (size_t i = from; i < to; ++i) catalog->history.ids().prefetch(turn_[i].hash);
  for (; from < to && filer_.take(catalog, turn_[from], nowMs, written + room.bytes); ++from) {
    const Candidate& candidate = turn_[from];
    if (candidate.verdict != Verdict::accepted && noting) {
      relay_.refusals.note(catalog->totals.nextSequence, candidate.verdict, candidate.hash, candidate.id(),
                           candidate.detail);
    }
    account_(*catalog, candidate, filer_);
  }
  relay_.refusals.flush({nowMs, origin_.run, catalog->feeds.revision, catalog->groups.revision, origin_.source});
  return from;
}

// Only where expire is bound to make room is it worth keeping the sender waiting.
void Turns::awaitSpace(const Candidate& candidate) {
  Store& store = relay_.store;
  store.awaitDurable();
  const bool worthWaiting = relay_.options.expiresEarly && store.space().budget().evict;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForRoom;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    store.space().turnedAway(candidate.room());
    const Room room = store.room();
    if (!room.full) return;
    if (!worthWaiting || relay_.closing || std::chrono::steady_clock::now() > deadline) throw TryLater(room.whyFull());
  }
}

}  // namespace tidings
