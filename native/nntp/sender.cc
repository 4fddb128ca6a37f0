#include "nntp/sender.h"

#include <deque>

#include "article/ascii.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

constexpr size_t kOffersAtOnce = 256;
constexpr size_t kMostUnsent = size_t{256} << 10;
constexpr size_t kMostHeld = size_t{2} << 20;

enum class Asked : uint8_t { check, takethis, ihave, article };

std::optional<Reply::Kind> meaningOf(Asked asked, uint64_t code) {
  using Kind = Reply::Kind;
  if (code == 501) return Kind::unreadable;
  switch (asked) {
    case Asked::check:
      if (code == 438) return Kind::declined;
      break;
    case Asked::takethis:
      if (code == 239 || code == 439) return code == 239 ? Kind::taken : Kind::rejected;
      break;
    case Asked::ihave:
      if (code == 435) return Kind::declined;
      break;
    case Asked::article:
      if (code == 235 || code == 437) return code == 235 ? Kind::taken : Kind::rejected;
      break;
  }
  if (code == 431 || code == 436) return Kind::deferred;
  return std::nullopt;
}

class Sender {
 public:
  Sender(Relay& relay, Wire& wire, Offers& offers, bool streaming, Spell& spell)
      : relay_(relay), wire_(wire), offers_(offers), streaming_(streaming), spell_(spell), reader_(relay.store) {}

  void run() {
    try {
      try {
        offerAll();
      } catch (const Hangup& error) {
        breakOff(error.what());
      } catch (const BadRequest& error) {
        breakOff(error.what());
      }
      offers_.record(relay_, replies_);
      relay_.store.log().requestDurable(relay_.store.log().end());
    } catch (const TryLater& error) {
      spell_.ended = error.what();
    }
    std::vector<Offer> unanswered = std::move(unread_);
    for (const Flight& flight : flights_) unanswered.push_back(flight.reply.offer);
    offers_.giveBack(unanswered, !spell_.ended.empty());
  }

 private:
  struct Flight {
    Asked asked;
    Reply reply;
    std::string block;  // kept while the neighbour makes up its mind
  };

  void offerAll() {
    for (const SteadyTime end = steadyNow() + kLongestSpell;;) {
      const bool added = steadyNow() < end && offerSome();
      if (flights_.empty() && !added) return;
      spell_.watch.enter(Stage::write);
      if (!wire_.fill({}) && !added) wire_.need();
      spell_.watch.enter(Stage::route);
      while (const auto line = wire_.in.peekLine()) {
        wire_.in.dropLine();
        hear(*line);
      }
      offers_.record(relay_, replies_);
      spell_.watch.enter(Stage::write);
      wire_.send(SIZE_MAX);
    }
  }

  bool offerSome() {
    const size_t window = streaming_ ? offers_.window() : 1;
    if (flights_.size() >= window || wire_.unsent() > kMostUnsent || heldBytes_ > kMostHeld) return false;
    if (!flights_.empty() && flights_.front().reply.offer.chokes > 0) return false;
    spell_.watch.enter(Stage::route);
    unread_ = offers_.take(relay_, std::min(window - flights_.size(), kOffersAtOnce), kMostUnsent, flights_.empty());
    if (unread_.empty()) return false;
    spell_.watch.enter(Stage::read);
    const bool blind = streaming_ && offers_.wantsAll() && unread_.front().deferrals == 0;
    std::vector<uint64_t> sequences;
    sequences.reserve(unread_.size());
    for (const Offer& offer : unread_) sequences.push_back(offer.sequence);
    std::ranges::reverse(unread_);
    for (std::span<const uint64_t> rest = sequences; !rest.empty();) {
      for (const ArticleRecord& record : reader_.read(rest)) {
        skipTo(record.head.sequence);
        offer(record, blind);
        unread_.pop_back();
      }
    }
    skipTo(0);
    return true;
  }

  void skipTo(uint64_t sequence) {
    for (; !unread_.empty() && unread_.back().sequence != sequence; unread_.pop_back())
      offers_.forget(unread_.back().sequence);
  }

  void offer(const ArticleRecord& record, bool blind) {
    Flight flight{
        Asked::takethis, {{}, unread_.back(), record.head.id, std::string(findMessageId(record.article)), {}}, {}};
    if (blind) {
      command("TAKETHIS ", flight);
      appendBlock(wire_.out, record.article);
      spell_.bytes += record.head.size;
    } else {
      flight.asked = streaming_ ? Asked::check : Asked::ihave;
      command(streaming_ ? "CHECK " : "IHAVE ", flight);
      flight.block.reserve(record.article.size() + (record.article.size() / 16));
      appendBlock(flight.block, record.article);
      heldBytes_ += flight.block.size();
    }
    flights_.push_back(std::move(flight));
  }

  void command(std::string_view verb, const Flight& flight) {
    wire_.out.append(verb).append(flight.reply.id).append("\r\n");
  }

  void hear(std::string_view line) {
    std::string_view rest = line;
    const uint64_t code = parseNumber(takeWord(rest)).value_or(0);
    if (flights_.empty()) throw Hangup("it said " + std::string(line));
    const Asked asked = flights_.front().asked;
    std::string_view words = rest;
    const std::string_view id = takeWord(words);
    const bool named = id == flights_.front().reply.id;
    const std::optional<Reply::Kind> kind = meaningOf(asked, code);
    const bool wanted = (asked == Asked::check && code == 238) || (asked == Asked::ihave && code == 335);
    if (!kind && !wanted) throw Hangup("it said " + std::string(line));
    if (!named && id.starts_with('<') && asked <= Asked::takethis && code != 501)
      throw Hangup("it is out of step: it said " + std::string(line) + " of " + flights_.front().reply.id);

    Flight flight = std::move(flights_.front());
    flights_.pop_front();
    heldBytes_ -= flight.block.size();
    if (kind) {
      flight.reply.kind = *kind;
      flight.reply.text.assign(line.substr(0, 3)).append(named ? words : rest);
      conclude(std::move(flight.reply));
      return;
    }
    if (streaming_) command("TAKETHIS ", flight);
    wire_.out += flight.block;
    spell_.bytes += flight.reply.offer.size;
    flights_.push_back({streaming_ ? Asked::takethis : Asked::article, std::move(flight.reply), {}});
  }

  void conclude(Reply reply) {
    using Kind = Reply::Kind;
    spell_.taken += reply.kind == Kind::taken ? 1 : 0;
    spell_.declined += reply.kind == Kind::declined ? 1 : 0;
    spell_.rejected += reply.kind == Kind::rejected ? 1 : 0;
    spell_.deferred += reply.kind >= Kind::deferred ? 1 : 0;
    replies_.push_back(std::move(reply));
  }

  // Only an article that was alone on the connection can be blamed.
  void breakOff(std::string why) {
    spell_.ended = std::move(why);
    if (flights_.size() != 1) return;
    flights_.front().reply.kind = Reply::Kind::choked;
    flights_.front().reply.text = spell_.ended;
    conclude(std::move(flights_.front().reply));
    flights_.clear();
  }

  Relay& relay_;
  Wire& wire_;
  Offers& offers_;
  const bool streaming_;
  Spell& spell_;
  ArticleReader reader_;
  std::vector<Offer> unread_;  // last first
  std::deque<Flight> flights_;
  size_t heldBytes_ = 0;
  std::vector<Reply> replies_;
};

}  // namespace

Spell push(Relay& relay, Wire& wire, Offers& offers, bool streaming) {
  Spell spell;
  spell.watch.enter(Stage::route);
  Sender(relay, wire, offers, streaming, spell).run();
  spell.watch.enter(Stage::route);
  return spell;
}

bool awaitOffers(Relay& relay, Wire& wire, Offers& offers) {
  const bool any = offers.await(relay, std::chrono::milliseconds(250));
  wire.fill({});
  if (const auto line = wire.in.peekLine()) throw Hangup("it said " + std::string(*line));
  return any;
}

}  // namespace tidings
