#include "intake/article_batcher.h"
#include "site/naming.h"

namespace tidings {
namespace {

constexpr uint64_t kRejectionsShown = 100;
constexpr size_t kDamageShown = 1000;

class UploadSink final : public BatchSink {
 public:
  UploadSink(Intake& intake, const Policy& policy, const Origin& origin, const Listener& listener, Stopwatch& watch)
      : policy_(policy),
        listener_(listener),
        batcher_(intake, origin, watch, std::bind_front(&UploadSink::count, this)) {
    batcher_.onPutOff = [this](const TryLater& why) { putOff = why.what(); };
  }

  void article(std::string_view bytes, bool salvaged) override { next().read(bytes, salvaged); }

  void oversize(std::string_view id, uint64_t size) override { next().refuseForSize(id, size); }

  void damage(Damage damage) override {
    next().refuse(damage.id, Verdict::damaged, damage.cause);
    if (receipt.damage.size() < kDamageShown) receipt.damage.push_back(std::move(damage));
  }

  void flush() override {
    if (batcher_.flush() && listener_.afterCommit) listener_.afterCommit();
  }

  Receipt receipt;
  std::string putOff;  // why the batch must be sent again, if it must

 private:
  Candidate& next() {
    if (batcher_.full()) flush();
    return batcher_.next();
  }

  void count(const ReadView& view, const Candidate& candidate, const Filed& filed) {
    const Verdict verdict = candidate.verdict;
    ++receipt.counts[static_cast<size_t>(verdict)];
    receipt.bytes += candidate.bytes.size();  // stands unless the input is read to its end
    if (candidate.salvaged) ++receipt.salvaged;
    if (verdict == Verdict::damaged || !listener_.show) return;
    const bool rejected = verdict != Verdict::accepted && verdict != Verdict::duplicate;
    if (listener_.everyArticle || (rejected && ++rejections_ <= kRejectionsShown)) show(view, candidate, filed);
  }

  void show(const ReadView& view, const Candidate& candidate, const Filed& filed) {
    Outcome outcome{candidate.id(), candidate.verdict, candidate.detail, candidate.salvaged, {}, {}};
    if (candidate.verdict == Verdict::accepted) {
      outcome.links = linkNames(view, filed.links);
      outcome.sites = siteNames(view, policy_, filed.sites);
    }
    listener_.show(outcome);
  }

  const Policy& policy_;
  const Listener& listener_;
  ArticleBatcher batcher_;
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

Receipt Intake::upload(Source& source, const Origin& origin, const Listener& listener, Stopwatch& watch) {
  const During parsing(watch, Stage::parse);
  UploadSink sink(*this, policy_, origin, listener, watch);
  TimedSource timed(source, watch);
  try {
    sink.receipt.bytes = unbatch(timed, sink, store_.scratch(), settings_.limits, watch);
    if (!sink.putOff.empty()) throw TryLater(sink.putOff);
  } catch (const TryLater& error) {
    store_.awaitDurable();
    throw StoppedPartWay(error, std::move(sink.receipt));
  }
  watch.enter(Stage::sync);
  store_.awaitDurable();  // a duplicate, too, waits for its first copy
  return std::move(sink.receipt);
}

}  // namespace tidings
