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
constexpr auto kSyncEvery = 20ms;  // while the neighbour never pauses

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
  Receiver(Relay& relay, Wire& wire, const Origin& origin, uint32_t connection, Spell& spell)
      : relay_(relay),
        log_(relay.store.log()),
        wire_(wire),
        connection_(connection),
        spell_(spell),
        turns_(relay, origin, spell.watch, std::bind_front(&Receiver::answerArticle, this)) {}

  void run() {
    try {
      serve();
    } catch (const Hangup& error) {
      spell_.ended = error.what();
    } catch (const std::runtime_error& error) {
      spell_.ended = oneLine(error.what());
    }
    try {
      if (!spell_.ended.empty()) hold();
      releaseAll();
    } catch (const std::runtime_error& error) {
      if (spell_.ended.empty()) spell_.ended = oneLine(error.what());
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
    for (const SteadyTime end = steadyNow() + kLongestSpell;;) {
      while (const auto line = wire_.in.peekLine()) {
        if (!obey(*line)) {
          settle();
          return;
        }
        if (stepCount_ == kMostSteps || turns_.full()) settle();
      }
      settle();
      if (steadyNow() > end || !moreCame(0ms)) return;
    }
  }

  // A pause is the moment to sync, and more may come meanwhile.
  bool moreCame(Wire::Duration wait) {
    const During waiting(spell_.watch, Stage::input);
    if (wire_.fill(wait)) return true;
    releaseAll();
    return wire_.fill(1ms);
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
    if (verb == Verb::check) step.hash = relay_.hashOf(id);
  }

  void readArticle(Verb verb) {
    std::optional<Inbox::Block> block;
    for (bool claimed = false; !(block = wire_.in.takeBlock(relay_.options.limits.articleBytes));) {
      settle();
      if (moreCame(0ms)) continue;
      if (!std::exchange(claimed, true)) {
        const Store::Access catalog(relay_.store);
        relay_.claims.claim(relay_.hashOf(offered_), connection_, relay_.options.clock(), kInFlightMs);
      }
      const During waiting(spell_.watch, Stage::input);
      wire_.need();
    }
    addStep(verb, offered_);
    readOffered(relay_, turns_.next(), offered_, *block);
    spell_.bytes += block->size;
  }

  void ihave() {
    settle();
    const bool full = relay_.store.room().full;
    const Wish wish = wishFor(*Store::Access(relay_.store), offered_, relay_.hashOf(offered_), full);
    if (wish != Wish::send) {
      replies_ += wish == Wish::later ? "436 Try again later\r\n" : "435 Not wanted\r\n";
      return;
    }
    replies_ += "335 Send it\r\n";
    readArticle(Verb::ihave);
    try {
      settle();
    } catch (const TryLater& error) {
      replies_ += "436 " + oneLine(error.what()) + "\r\n";
    }
  }

  // What is not yet durable is declined only if this connection's own replies wait for it anyway.
  Wish wishFor(const Catalog& catalog, std::string_view id, const Hash128& hash, bool full) {
    const Found found = catalog.history.find(hash);
    Wish wish = Wish::later;
    if (found && found->state != State::lost) {
      if (found->position >= known_) known_ = std::max(known_, log_.durable());
      if (found->position < known_) wish = Wish::never;
    } else if (!isMessageId(id)) {
      wish = Wish::never;
    } else if (!full && relay_.claims.claim(hash, connection_, relay_.options.clock(), kWantedMs)) {
      wish = Wish::send;
    }
    if (wish != Wish::send) ++(wish == Wish::later ? spell_.deferred : spell_.declined);
    return wish;
  }

  void reply(std::string_view code, std::string_view id) {
    replies_.append(code).append(isMessageId(id) ? id : std::string_view(oneLine(id)));
  }

  // Those up to the next article.
  void answerChecks(const Catalog& catalog) {
    for (; answered_ < stepCount_ && steps_[answered_].verb == Verb::check; ++answered_) {
      const Step& step = steps_[answered_];
      if (answered_ + 8 < stepCount_) catalog.history.ids().prefetch(steps_[answered_ + 8].hash);
      constexpr std::array<std::string_view, 3> kCodes = {"238 ", "431 ", "438 "};
      reply(kCodes.at(static_cast<size_t>(wishFor(catalog, step.id, step.hash, full_))), step.id);
      replies_.append("\r\n", 2);
    }
  }

  void answerArticle(const Catalog& catalog, const Candidate& candidate, const Filer& /*filer*/) {
    const Step& step = steps_[answered_++];
    const bool taken = candidate.verdict == Verdict::accepted;
    spell_.count(candidate);
    relay_.claims.release(candidate.hash);
    if (step.verb == Verb::ihave) {
      replies_ += taken ? "235 Taken" : "437";
    } else {
      reply(taken ? "239 " : "439 ", step.id);
    }
    if (!taken) replies_.append(" ").append(nameOf(candidate.verdict));
    if (!taken && !candidate.detail.empty()) replies_.append(": ").append(oneLine(candidate.detail));
    replies_.append("\r\n", 2);
    filed_ = true;
    if (answered_ < stepCount_ && steps_[answered_].verb == Verb::check) known_ = log_.end();
    answerChecks(catalog);
  }

  // Answers every step, and sends the replies that may go.
  void settle() {
    try {
      if (std::ranges::any_of(std::span(steps_).first(stepCount_),
                              [](const Step& one) { return one.verb == Verb::check; })) {
        const During routing(spell_.watch, Stage::route);
        full_ = relay_.store.room().full;
        answerChecks(*Store::Access(relay_.store));
      }
      turns_.flush();
    } catch (const TryLater&) {
      answered_ = stepCount_ = 0;
      throw;
    }
    answered_ = stepCount_ = 0;
    hold();
    if (!held_.empty() && steadyNow() > syncDue_) {
      log_.requestDurable(known_);
      syncDue_ = steadyNow() + kSyncEvery;
    }
    release(log_.durable());
  }

  void hold() {
    if (std::exchange(filed_, false)) known_ = log_.end();
    if (!replies_.empty()) held_.emplace_back(known_, std::exchange(replies_, {}));
  }

  void release(Position durable) {
    for (; !held_.empty() && held_.front().first <= durable; held_.pop_front()) wire_.out += held_.front().second;
    const During writing(spell_.watch, Stage::write);
    wire_.send(kMostUnreadReplies);
  }

  void releaseAll() {
    const During syncing(spell_.watch, Stage::sync);
    log_.awaitDurable(known_);
    release(known_);
    syncDue_ = steadyNow() + kSyncEvery;
  }

  Relay& relay_;
  LogWriter& log_;
  Wire& wire_;
  const uint32_t connection_;
  Spell& spell_;
  Turns turns_;
  std::string offered_;
  std::vector<Step> steps_;  // reused, so that the IDs keep their memory
  size_t stepCount_ = 0;
  size_t answered_ = 0;
  bool full_ = false;
  bool filed_ = false;
  Position known_ = log_.durable();  // no reply made from now on goes before the log is durable up to here
  std::string replies_;
  std::deque<std::pair<Position, std::string>> held_;
  SteadyTime syncDue_ = steadyNow() + kSyncEvery;
};

}  // namespace

void readOffered(const Relay& relay, Candidate& candidate, std::string_view id, const Inbox::Block& block) {
  if (block.size > block.bytes.size()) {
    candidate.refuseForSize(relay, id, block.size);
  } else if (block.size == 0) {
    candidate.refuse(relay, id, Verdict::malformed, "it is empty");
  } else {
    candidate.read(relay, block.bytes, false);
    if (candidate.id() == id || candidate.hash == relay.hashOf(id)) return;
    const bool sound = candidate.verdict == Verdict::accepted;
    candidate.refuse(
        relay, id, sound ? Verdict::malformed : candidate.verdict,
        sound ? "it was offered under this ID, but its own is " + quoted(candidate.id()) : candidate.detail);
  }
}

Spell receive(Relay& relay, Wire& wire, const Origin& origin, uint32_t connection) {
  Spell spell;
  Receiver(relay, wire, origin, connection, spell).run();
  spell.watch.enter(Stage::parse);
  return spell;
}

}  // namespace tidings
