#include "relay/intake.h"

#include "relay/filer.h"
#include "relay/naming.h"

namespace tidings {
namespace {

constexpr size_t kTurnArticles = 256;
constexpr uint64_t kRejectionsShown = 100;
constexpr size_t kDamageShown = 1000;
constexpr auto kLongestWaitForRoom = std::chrono::seconds(10);

class Intake final : public BatchSink {
 public:
  Intake(Relay& relay, const Origin& origin, const Listener& listener, Stopwatch& watch)
      : relay_(relay), origin_(origin), listener_(listener), watch_(watch), filer_(relay, origin) {}

  void article(std::string_view bytes, bool salvaged) override { next().read(relay_, bytes, salvaged); }

  void oversize(std::string_view id, uint64_t size) override {
    const std::string limit = std::to_string(relay_.options.limits.articleBytes);
    next().refuse(relay_, id, Verdict::tooBig,
                  "it is " + std::to_string(size) + " bytes; the limit is " + limit + " (max-article-bytes)");
  }

  void damage(Damage damage) override {
    next().refuse(relay_, damage.id, Verdict::damaged, damage.cause);
    if (receipt.damage.size() < kDamageShown) receipt.damage.push_back(std::move(damage));
  }

  void flush() override {
    if (waiting_ == 0) return;
    const During writing(watch_, Stage::write);
    relay_.store.awaitRoom();
    for (auto rest = std::span(turn_).first(std::exchange(waiting_, 0)); !takeTurn(rest);) awaitSpace(rest.front());
    if (listener_.afterTurn) listener_.afterTurn();
  }

  Receipt receipt;

 private:
  Candidate& next() {
    if (waiting_ == kTurnArticles) flush();
    if (waiting_ == turn_.size()) turn_.emplace_back();
    return turn_[waiting_++];
  }

  // Returns false if the budget stopped it, with the candidates that are left.
  bool takeTurn(std::span<Candidate>& candidates) {
    const During routing(watch_, Stage::route);
    const auto written = static_cast<int64_t>(relay_.store.log().written());
    const Room room = relay_.store.room();
    Store::Access catalog(relay_.store);
    const int64_t nowMs = relay_.options.clock();
    for (const Candidate& candidate : candidates) catalog->history.ids().prefetch(candidate.hash);
    for (; !candidates.empty(); candidates = candidates.subspan(1)) {
      if (!filer_.take(catalog, candidates.front(), nowMs, written + room.bytes)) break;
      account(*catalog, candidates.front(), room.reserved);
    }
    relay_.refusals.flush({nowMs, origin_.run, catalog->feeds.revision, catalog->groups.revision, origin_.source});
    return candidates.empty();
  }

  // Only where expire is bound to make room is it worth keeping the sender waiting.
  void awaitSpace(const Candidate& candidate) {
    Store& store = relay_.store;
    store.awaitDurable();
    const bool worthWaiting = relay_.options.expiresEarly && store.space().budget().evict;
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForRoom;
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      store.space().turnedAway(candidate.room());
      const Room room = store.room();
      if (!room.full) return;
      if (!worthWaiting || relay_.closing || std::chrono::steady_clock::now() > deadline)
        throw TryLater(room.whyFull());
    }
  }

  // Refusals are not noted while the reserve is in use, since they would use it up.
  void account(const Catalog& catalog, const Candidate& candidate, bool noting) {
    const Verdict verdict = candidate.verdict;
    ++receipt.counts[static_cast<size_t>(verdict)];
    if (candidate.salvaged) ++receipt.salvaged;
    if (verdict != Verdict::accepted && noting) {
      relay_.refusals.note(catalog.totals.nextSequence, verdict, candidate.hash, candidate.id(), candidate.detail);
    }
    if (verdict == Verdict::damaged || !listener_.show) return;
    const bool rejected = verdict != Verdict::accepted && verdict != Verdict::duplicate;
    if (listener_.everyArticle || (rejected && ++rejections_ <= kRejectionsShown)) show(catalog, candidate);
  }

  void show(const Catalog& catalog, const Candidate& candidate) {
    Outcome outcome{candidate.id(), candidate.verdict, candidate.detail, candidate.salvaged, {}, {}};
    if (candidate.verdict == Verdict::accepted) {
      outcome.links = linkNames(catalog, filer_.links());
      outcome.sites = siteNames(catalog, relay_.policy, filer_.sites());
    }
    listener_.show(outcome);
  }

  Relay& relay_;
  const Origin& origin_;
  const Listener& listener_;
  Stopwatch& watch_;
  Filer filer_;
  std::vector<Candidate> turn_;
  size_t waiting_ = 0;
  uint64_t rejections_ = 0;
};

// Charges the wait for input to its own stage.
class TimedSource final : public Source {
 public:
  TimedSource(Source& source, Stopwatch& watch) : source_(source), watch_(watch) {}

  size_t read(std::span<char> into) override {
    const During waiting(watch_, Stage::input);
    return source_.read(into);
  }
  [[nodiscard]] Ending ending() const override { return source_.ending(); }

 private:
  Source& source_;
  Stopwatch& watch_;
};

}  // namespace

Receipt ingest(Relay& relay, Source& source, const Origin& origin, const Listener& listener, Stopwatch& watch) {
  const During parsing(watch, Stage::parse);
  Intake intake(relay, origin, listener, watch);
  TimedSource timed(source, watch);
  intake.receipt.bytes = unbatch(timed, intake, relay.scratch(), relay.options.limits, watch);
  watch.enter(Stage::sync);
  relay.store.awaitDurable();  // a duplicate, too, waits for its first copy
  return std::move(intake.receipt);
}

}  // namespace tidings
