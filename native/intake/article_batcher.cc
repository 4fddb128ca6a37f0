#include "intake/article_batcher.h"

#include "article/cancel_lock.h"
#include "store/article_reader.h"

namespace tidings {

constexpr auto kLongestWaitForRoom = std::chrono::seconds(10);

Candidate& Turns::next() {
  if (waiting_ == turn_.size()) turn_.emplace_back();
  return turn_[waiting_++];
}

bool Turns::flush() {
  const size_t count = std::exchange(waiting_, 0);
  if (count == 0) return false;
  for (size_t i = 0; i < count; ++i) filer_.inspect(turn_[i]);
  const During writing(watch_, Stage::write);
  relay_.store.awaitRoom();
  for (size_t done = 0; done < count;) {
    const Filer::Need need = takeTurn(done, count);
    if (need == Filer::Need::room) awaitSpace(turn_[done]);
    if (need == Filer::Need::target) readTarget(done);
  }
  return true;
}

Filer::Need Turns::takeTurn(size_t& done, size_t count) {
  const During routing(watch_, Stage::route);
  const auto written = static_cast<int64_t>(relay_.store.log().written());
  const Room room = relay_.store.room();
  // While the reserve is in use, refusals would use it up.
  const bool noting = room.reserved && !(origin_.import && origin_.import->dryRun);
  Store::Access catalog(relay_.store);
  const int64_t nowMs = relay_.options.clock();
  for (size_t i = done; i < count; ++i) catalog->history.ids().prefetch(turn_[i].hash);
  Filer::Need need = Filer::Need::nothing;
  for (; done < count; ++done) {
    Candidate& candidate = turn_[done];
    need = filer_.take(catalog, candidate, nowMs, written + room.bytes);
    if (need != Filer::Need::nothing) break;
    if (candidate.verdict != Verdict::accepted && noting) {
      relay_.refusals.note(catalog->totals.nextSequence, candidate.verdict, candidate.hash, candidate.id(),
                           candidate.detail);
    }
    account_(*catalog, candidate, filer_);
  }
  relay_.refusals.flush({nowMs, origin_.run, catalog->feeds.revision, catalog->groups.revision, origin_.source});
  relay_.remarks.flush({nowMs, origin_.run, 0, 0, ""});
  return need;
}

// The log can be read only where it is durable. A target from this very turn is at hand, which saves a sync for each.
void Turns::readTarget(size_t at) {
  Candidate& cancel = turn_[at];
  const auto before = turn_.begin() + static_cast<ptrdiff_t>(at);
  const auto near = std::find_if(turn_.begin(), before, [&cancel](const Candidate& one) {
    return one.verdict == Verdict::accepted && one.hash == cancel.targetHash;
  });
  ArticleReader reader(relay_.store);
  const ArticleRecord* record = near == before ? reader.read(filer_.awaited()) : nullptr;
  std::string_view locks = near == before ? std::string_view() : near->headers[Field::cancelLock];
  if (record != nullptr) locks = findHeader(record->article, "Cancel-Lock");
  cancel.targetLocks = printsOfLocks(relay_.store.identity().key, locks);
  cancel.targetSequence = filer_.awaited();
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
