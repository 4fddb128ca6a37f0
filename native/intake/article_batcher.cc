#include "intake/article_batcher.h"

#include <unordered_set>

#include "article/cancel_lock.h"
#include "store/article_reader.h"

namespace tidings {

// Only where expire is bound to make room is it worth keeping the sender waiting.
constexpr std::chrono::milliseconds kLongestWaitForRoom = std::chrono::seconds(10);
constexpr int64_t kPutOffMs = 120'000;
constexpr const char* kClockMayBeWrong = "this site's clock may be wrong, so it cannot judge an article's date";

ArticleBatcher::ArticleBatcher(Intake& intake, const Origin& origin, Stopwatch& watch, OnVerdict onVerdict)
    : intake_(intake),
      store_(intake.store_),
      origin_(origin),
      watch_(watch),
      onVerdict_(std::move(onVerdict)),
      live_(intake.settings_.live()),
      filer_(store_, intake.settings_, live_, intake.policy_, origin,
             {store_.identity().key, intake.events_.remarks, live_.cancels}, intake.filterHits_) {}

Candidate& ArticleBatcher::next() {
  if (waiting_ == candidates_.size()) candidates_.emplace_back(store_.identity().key, intake_.settings_.limits);
  return candidates_[waiting_++];
}

bool ArticleBatcher::flush() {
  const size_t count = std::exchange(waiting_, 0);
  if (count == 0) return false;
  for (size_t i = 0; i < count; ++i) {
    Candidate& one = candidates_[i];
    const bool filtered = live_.filters && !origin_.import && one.verdict == Verdict::accepted;
    one.suspicion.rules = 0;
    one.passedFilters = false;
    if (filtered) one.suspicion = live_.filters->inspect(one.bytes, one.headers);
    if (live_.script) one.scriptAnswer = {};
  }
  const During writing(watch_, Stage::write);
  if (origin_.rehearsal == nullptr) store_.requireWritable();
  store_.awaitWriter();
  for (size_t done = 0; done < count;) {
    const Filer::Need need = commit(done, count);
    if (need == Filer::Need::target && !readTarget(done)) ++done;
    if (need == Filer::Need::script) askScript(done, count);
    if (need == Filer::Need::clock) putOff(candidates_[done++], TryLater(kClockMayBeWrong));
    if (need == Filer::Need::numbers) store_.awaitNumbers(filer_.links());
    if (need == Filer::Need::localRoom) store_.awaitLocalRoom(candidates_[done].logBytes());
    if (need != Filer::Need::room) continue;
    const bool evicts = intake_.settings_.expiresEarly && store_.budget().evict;
    store_.awaitSpace(candidates_[done].logBytes(), evicts ? kLongestWaitForRoom : std::chrono::milliseconds(0));
  }
  return true;
}

// For the article at `from`, and all after it that will need an answer too. A second copy within the batch needs one
// only if the first is refused, and then comes here itself.
void ArticleBatcher::askScript(size_t from, size_t count) {
  const During judging(watch_, Stage::parse);
  std::vector<FilterScript::Question> questions;
  std::unordered_set<uint64_t> ids;
  store_.readAhead([&](const ReadView& view) {
    for (size_t i = from; i < count; ++i) {
      Candidate& one = candidates_[i];
      if (one.verdict != Verdict::accepted || !ids.insert(one.hash.low).second || one.scriptAnswer.given) continue;
      if (i == from || !view.find(one.hash)) questions.push_back({one.bytes, one.headers.body(), &one.scriptAnswer});
    }
  });
  live_.script->ask(questions, origin_.source);
}

// A stream has no way to put off an article that has been sent, so its connection ends. When the neighbour comes back
// and offers that article first, it hears "try later", and goes on to the rest.
void ArticleBatcher::putOff(const Candidate& candidate, const TryLater& why) {
  intake_.claims_.defer(candidate.hash, kPutOffMs);
  if (!onPutOff) throw TryLater(why);
  onPutOff(why);
}

// Goes on from `done` until all have their verdicts, or one needs something that a transaction cannot wait for.
Filer::Need ArticleBatcher::commit(size_t& done, size_t count) {
  const During routing(watch_, Stage::route);
  const Room room = store_.room();
  // While the reserve is in use, refusals would use it up.
  const bool noting = room.reserved && origin_.rehearsal == nullptr;
  Events& events = intake_.events_;
  return store_.writeAhead([&](Transaction& transaction) {
    const ClockReading clock = intake_.settings_.clockGuard().read();
    for (size_t i = done; i < count; ++i) transaction.prefetch(candidates_[i].hash);
    Filer::Need need = Filer::Need::nothing;
    for (; done < count; ++done) {
      Candidate& candidate = candidates_[done];
      need = filer_.take(transaction, candidate, clock, room);
      if (need != Filer::Need::nothing) break;
      if (candidate.verdict != Verdict::accepted && noting)
        events.refusals.note(transaction, candidate.verdict, candidate.hash, candidate.id(), candidate.detail);
      onVerdict_(transaction, candidate, filer_.filed(transaction));
    }
    events.refusals.flush(transaction, origin_.run, origin_.source);
    events.remarks.flush(transaction, origin_.run, "");
    return need;
  });
}

// The log can be read only where it is durable. A target from this very batch is at hand, which saves a sync for each.
bool ArticleBatcher::readTarget(size_t at) {
  Candidate& cancel = candidates_[at];
  const auto before = candidates_.begin() + static_cast<ptrdiff_t>(at);
  const auto near = std::find_if(candidates_.begin(), before, [&cancel](const Candidate& one) {
    return one.verdict == Verdict::accepted && one.hash == cancel.targetHash;
  });
  ArticleReader reader(store_);
  const ArticleRecord* record = nullptr;
  try {
    if (near == before) record = reader.read(filer_.targetToRead());
  } catch (const TryLater& why) {
    putOff(cancel, why);
    return false;
  }
  std::string_view locks = near == before ? std::string_view() : near->headers[Field::cancelLock];
  if (record != nullptr) locks = findHeader(record->article, "Cancel-Lock");
  cancel.targetLocks = printsOfLocks(store_.identity().key, locks);
  cancel.targetSequence = filer_.targetToRead();
  return true;
}

}  // namespace tidings
