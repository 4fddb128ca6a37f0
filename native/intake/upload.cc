#include "intake/upload.h"

#include "intake/article_batcher.h"
#include "site/naming.h"

namespace tidings {
namespace {

constexpr uint64_t kRejectionsShown = 100;
constexpr size_t kDamageShown = 1000;

class Intake final : public BatchSink {
 public:
  Intake(Relay& relay, const Origin& origin, const Listener& listener, Stopwatch& watch)
      : relay_(relay), listener_(listener), turns_(relay, origin, watch, std::bind_front(&Intake::account, this)) {}

  void article(std::string_view bytes, bool salvaged) override { next().read(relay_, bytes, salvaged); }

  void oversize(std::string_view id, uint64_t size) override { next().refuseForSize(relay_, id, size); }

  void damage(Damage damage) override {
    next().refuse(relay_, damage.id, Verdict::damaged, damage.cause);
    if (receipt.damage.size() < kDamageShown) receipt.damage.push_back(std::move(damage));
  }

  void flush() override {
    if (turns_.flush() && listener_.afterTurn) listener_.afterTurn();
  }

  Receipt receipt;

 private:
  Candidate& next() {
    if (turns_.full()) flush();
    return turns_.next();
  }

  void account(const Catalog& catalog, const Candidate& candidate, const Filer& filer) {
    const Verdict verdict = candidate.verdict;
    ++receipt.counts[static_cast<size_t>(verdict)];
    if (candidate.salvaged) ++receipt.salvaged;
    if (verdict == Verdict::damaged || !listener_.show) return;
    const bool rejected = verdict != Verdict::accepted && verdict != Verdict::duplicate;
    if (listener_.everyArticle || (rejected && ++rejections_ <= kRejectionsShown)) show(catalog, candidate, filer);
  }

  void show(const Catalog& catalog, const Candidate& candidate, const Filer& filer) {
    Outcome outcome{candidate.id(), candidate.verdict, candidate.detail, candidate.salvaged, {}, {}};
    if (candidate.verdict == Verdict::accepted) {
      outcome.links = linkNames(catalog, filer.links());
      outcome.sites = siteNames(catalog, relay_.policy, filer.sites());
    }
    listener_.show(outcome);
  }

  Relay& relay_;
  const Listener& listener_;
  Turns turns_;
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
