#include "nntp/receiver.h"

#include "article/ascii.h"
#include "article/message_id.h"
#include "intake/article_batcher.h"

namespace tidings {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostSteps = 512;
constexpr size_t kMostUnreadReplies = size_t{4} << 20;
constexpr int64_t kWantedMs = 10'000;
constexpr int64_t kInFlightMs = 60'000;
constexpr auto kSyncEvery = 20ms;     // while the neighbour never pauses
constexpr auto kLongestPause = 10ms;  // that is waited out here, which saves a trip through JavaScript

enum class Verb : uint8_t { check, takethis, ihave, other };
enum class Wish : uint8_t { send, later, never };

Verb verbNamed(std::string_view word) {
  if (word == "CHECK" || equalsIgnoringCase(word, "check")) return Verb::check;
  if (word == "TAKETHIS" || equalsIgnoringCase(word, "takethis")) return Verb::takethis;
  return equalsIgnoringCase(word, "ihave") ? Verb::ihave : Verb::other;
}

// Other people's bytes, fit to be part of a reply.
std::string oneLine(std::string_view text) {
  std::string line(text.substr(0, 200));
  std::ranges::replace_if(line, [](char c) { return isControl(c) || static_cast<uint8_t>(c) > 127; }, '?');
  return line;
}

class Receiver {
 public:
  Receiver(Store& store, Intake& intake, Wire& wire, const Origin& origin, uint32_t connection, WorkSlice& slice)
      : store_(store),
        intake_(intake),
        claims_(intake.claims()),
        mostBytes_(intake.limits().articleBytes),
        wire_(wire),
        connection_(connection),
        slice_(slice),
        batcher_(intake, origin, slice.watch, std::bind_front(&Receiver::answerArticle, this)) {}

  void run() {
    try {
      serve();
    } catch (const Hangup& error) {
      slice_.end(error);
    } catch (const std::runtime_error& error) {
      slice_.ended = oneLine(error.what());
    }
    try {
      if (!slice_.ended.empty()) hold();
      releaseAll();
    } catch (const std::runtime_error& error) {
      if (slice_.ended.empty()) slice_.ended = oneLine(error.what());
    }
  }

 private:
  // A command that has been read and not yet answered.
  struct Step {
    Verb verb = Verb::check;
    std::string id;
    Hash128 hash;
  };

  void serve() {
    for (const SteadyTime end = steadyNow() + kLongestSlice;;) {
      for (bool more = true; more;) {
        const bool tooLong = wire_.in.atLongLine();
        const auto line = tooLong ? std::nullopt : wire_.in.peekLine();
        more = line.has_value();
        if (tooLong || (line && !obey(*line))) {
          answerAll();
          return;
        }
        if (stepCount_ == kMostSteps || batcher_.full()) answerAll();
      }
      answerAll();
      if (steadyNow() > end || !moreCame(0ms)) return;
    }
  }

  // A pause is the moment to sync, and more may come meanwhile.
  bool moreCame(Wire::Duration wait) {
    const During waiting(slice_.watch, Stage::input);
    if (wire_.fill(wait)) return true;
    releaseAll();
    return wire_.awaitMore(kLongestPause);
  }

  bool obey(std::string_view line) {
    if (line.empty()) {
      wire_.in.dropLine();
      return true;
    }
    const Verb verb = verbNamed(takeWord(line));
    const std::string_view id = trim(line);
    if (verb == Verb::other || (id.empty() && verb != Verb::takethis)) return false;
    wire_.in.dropLine();
    if (verb == Verb::check) {
      addStep(verb, id);
    } else {
      offered_ = id;
      if (verb == Verb::takethis) readArticle(verb);
      if (verb == Verb::ihave) ihave();
    }
    return true;
  }

  void addStep(Verb verb, std::string_view id) {
    if (stepCount_ == steps_.size()) steps_.emplace_back();
    Step& step = steps_[stepCount_++];
    step.verb = verb;
    step.id = id;
    if (verb == Verb::check) step.hash = store_.hashOf(id);
  }

  void readArticle(Verb verb) {
    std::optional<Inbox::Block> block;
    for (bool claimed = false; !(block = wire_.in.takeBlock(mostBytes_));) {
      answerAll();
      if (moreCame(0ms)) continue;
      if (!std::exchange(claimed, true)) claims_.claim(store_.hashOf(offered_), connection_, kInFlightMs);
      const During waiting(slice_.watch, Stage::input);
      wire_.need();
    }
    addStep(verb, offered_);
    readOffered(store_, batcher_.next(), offered_, *block);
    slice_.bytes += block->size;
  }

  void ihave() {
    answerAll();
    const bool full = store_.room().full;
    const Wish wish = store_.readAhead(
        [&, hash = store_.hashOf(offered_)](const ReadView& view) { return wishFor(view, offered_, hash, full); });
    if (wish != Wish::send) {
      replies_ += wish == Wish::later ? "436 Try again later\r\n" : "435 Not wanted\r\n";
      return;
    }
    replies_ += "335 Send it\r\n";
    readArticle(Verb::ihave);
    try {
      answerAll();
    } catch (const TryLater& error) {
      replies_ += "436 " + oneLine(error.what()) + "\r\n";
    }
  }

  // What is not yet durable is declined only if this connection's own replies wait for it anyway.
  Wish wishFor(const ReadView& view, std::string_view id, const Hash128& hash, bool full) {
    const Found found = view.find(hash);
    Wish wish = Wish::later;
    if (found && found->state != State::lost) {
      if (found->position >= known_) known_ = std::max(known_, store_.durable());
      if (found->position < known_) wish = Wish::never;
    } else if (!isMessageId(id) || (!found && intake_.seenByInn(view, id))) {
      wish = Wish::never;
    } else if (!full && claims_.claim(hash, connection_, kWantedMs)) {
      wish = Wish::send;
    }
    if (wish != Wish::send) ++(wish == Wish::later ? slice_.deferred : slice_.declined);
    return wish;
  }

  void reply(std::string_view code, std::string_view id) {
    replies_.append(code).append(isMessageId(id) ? id : std::string_view(oneLine(id)));
  }

  // Those up to the next article.
  void answerChecks(const ReadView& view) {
    for (; answered_ < stepCount_ && steps_[answered_].verb == Verb::check; ++answered_) {
      const Step& step = steps_[answered_];
      if (answered_ + 8 < stepCount_) view.prefetch(steps_[answered_ + 8].hash);
      constexpr std::array<std::string_view, 3> kCodes = {"238 ", "431 ", "438 "};
      reply(kCodes.at(static_cast<size_t>(wishFor(view, step.id, step.hash, full_))), step.id);
      replies_.append("\r\n", 2);
    }
  }

  void answerArticle(const ReadView& view, const Candidate& candidate, const Filed& /*filed*/) {
    const Step& step = steps_[answered_++];
    const bool taken = candidate.verdict == Verdict::accepted;
    slice_.count(candidate);
    claims_.release(candidate.hash);
    if (step.verb == Verb::ihave) {
      replies_ += taken ? "235 Taken" : "437";
    } else {
      reply(taken ? "239 " : "439 ", step.id);
    }
    if (!taken) replies_.append(" ").append(nameOf(candidate.verdict));
    if (!taken && !candidate.detail.empty()) replies_.append(": ").append(oneLine(candidate.detail));
    replies_.append("\r\n", 2);
    filed_ = true;
    if (answered_ < stepCount_ && steps_[answered_].verb == Verb::check) known_ = store_.end();
    answerChecks(view);
  }

  // Answers every step, and sends the replies that may go.
  void answerAll() {
    try {
      if (std::ranges::any_of(std::span(steps_).first(stepCount_),
                              [](const Step& one) { return one.verb == Verb::check; })) {
        const During routing(slice_.watch, Stage::route);
        full_ = store_.room().full;
        store_.readAhead([this](const ReadView& view) { answerChecks(view); });
      }
      batcher_.flush();
    } catch (const TryLater&) {
      answered_ = stepCount_ = 0;
      throw;
    }
    answered_ = stepCount_ = 0;
    hold();
    if (!held_.empty() && steadyNow() > syncDue_) {
      store_.requestDurable(known_);
      syncDue_ = steadyNow() + kSyncEvery;
    }
    release(store_.durable());
  }

  void hold() {
    if (std::exchange(filed_, false)) known_ = store_.end();
    if (!replies_.empty()) held_.emplace_back(known_, std::exchange(replies_, {}));
  }

  void release(Position durable) {
    for (; !held_.empty() && held_.front().first <= durable; held_.pop_front()) wire_.out += held_.front().second;
    const During writing(slice_.watch, Stage::write);
    wire_.send(kMostUnreadReplies);
  }

  void releaseAll() {
    const During syncing(slice_.watch, Stage::sync);
    store_.awaitDurable(known_);
    release(known_);
    syncDue_ = steadyNow() + kSyncEvery;
  }

  Store& store_;
  const Intake& intake_;
  Claims& claims_;
  const size_t mostBytes_;
  Wire& wire_;
  const uint32_t connection_;
  WorkSlice& slice_;
  ArticleBatcher batcher_;
  std::string offered_;
  std::vector<Step> steps_;  // reused, so that the IDs keep their memory
  size_t stepCount_ = 0;
  size_t answered_ = 0;
  bool full_ = false;
  bool filed_ = false;
  Position known_ = store_.durable();  // no reply made from now on goes before the log is durable up to here
  std::string replies_;
  std::deque<std::pair<Position, std::string>> held_;
  SteadyTime syncDue_ = steadyNow() + kSyncEvery;
};

}  // namespace

void readOffered(const Store& store, Candidate& candidate, std::string_view id, const Inbox::Block& block) {
  if (block.size > block.bytes.size()) {
    candidate.refuseForSize(id, block.size);
  } else if (block.size == 0) {
    candidate.refuse(id, Verdict::malformed, "it is empty");
  } else {
    candidate.read(block.bytes, false);
    if (candidate.id() == id || candidate.hash == store.hashOf(id)) return;
    const bool sound = candidate.verdict == Verdict::accepted;
    candidate.refuse(
        id, sound ? Verdict::malformed : candidate.verdict,
        sound ? "it was offered under this ID, but its own is " + quoted(candidate.id()) : candidate.detail);
  }
}

WorkSlice receive(Store& store, Intake& intake, Wire& wire, const Origin& origin, uint32_t connection) {
  WorkSlice slice;
  Receiver(store, intake, wire, origin, connection, slice).run();
  slice.watch.enter(Stage::parse);
  return slice;
}

}  // namespace tidings
