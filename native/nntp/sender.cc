#include "nntp/sender.h"

#include <deque>

#include "article/ascii.h"
#include "article/headers.h"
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

Hangup unexpected(std::string_view reply) {
  return Hangup("it said " + std::string(reply),
                reply.starts_with("500") ? Hangup::Cause::unknownCommand : Hangup::Cause::failed);
}

class Sender {
 public:
  Sender(Store& store, EventLog& remarks, Wire& wire, SharedFeedQueue& offers, bool streaming, WorkSlice& slice)
      : store_(store),
        remarks_(remarks),
        wire_(wire),
        offers_(offers),
        streaming_(streaming),
        slice_(slice),
        reader_(store, ArticleReader::Use::bulk) {}

  void run() {
    try {
      try {
        offerAll();
      } catch (const Hangup& error) {
        breakOff(error);
      } catch (const BadRequest& error) {
        breakOff(Hangup(error.what()));
      }
      offers_.record(store_, remarks_, replies_);
      store_.requestDurable(store_.end());
    } catch (const TryLater& error) {
      slice_.ended = error.what();
    }
    std::vector<Offer> unanswered = std::move(unread_);
    for (const Flight& flight : flights_) unanswered.push_back(flight.reply.offer);
    offers_.giveBack(unanswered, !slice_.ended.empty());
  }

 private:
  struct Flight {
    Asked asked;
    Reply reply;
    std::string block;  // kept while the neighbour makes up its mind
  };

  void offerAll() {
    for (const SteadyTime end = steadyNow() + kLongestSlice;;) {
      const bool added = steadyNow() < end && offerSome();
      if (flights_.empty() && !added) return;
      slice_.watch.enter(Stage::write);
      if (!wire_.fill({}) && !added) wire_.need();
      slice_.watch.enter(Stage::route);
      while (const auto line = wire_.in.peekLine()) {
        wire_.in.dropLine();
        hear(*line);
      }
      offers_.record(store_, remarks_, replies_);
      slice_.watch.enter(Stage::write);
      wire_.send(SIZE_MAX);
    }
  }

  bool offerSome() {
    const size_t window = streaming_ ? offers_.window() : 1;
    if (flights_.size() >= window || wire_.unsent() > kMostUnsent || heldBytes_ > kMostHeld) return false;
    if (!flights_.empty() && flights_.front().reply.offer.breaks > 0) return false;
    slice_.watch.enter(Stage::route);
    unread_ = offers_.take(store_, std::min(window - flights_.size(), kOffersAtOnce), kMostUnsent, flights_.empty());
    if (unread_.empty()) return false;
    slice_.watch.enter(Stage::read);
    const bool blind = streaming_ && offers_.wantsAll() && unread_.front().deferrals == 0;
    std::vector<uint64_t> sequences;
    sequences.reserve(unread_.size());
    for (const Offer& offer : unread_) sequences.push_back(offer.sequence);
    std::ranges::reverse(unread_);
    try {
      reader_.forEach(sequences, [&](const ArticleRecord& record) {
        skipTo(record.head.sequence);
        offer(record, blind);
        unread_.pop_back();
      });
    } catch (const TryLater&) {
      offers_.record(store_, remarks_, replies_);  // those that were withheld are neither unread nor in flight
      throw;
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
    if (record.article.find('\0') != std::string_view::npos) {
      flight.reply.kind = Reply::Kind::withheld;
      flight.reply.text = "withheld";
      conclude(std::move(flight.reply));
      return;
    }
    if (blind) {
      command("TAKETHIS ", flight);
      appendBlock(wire_.out, record.article);
      slice_.bytes += record.head.size;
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
    if (flights_.empty()) throw unexpected(line);
    const Asked asked = flights_.front().asked;
    std::string_view words = rest;
    const std::string_view id = takeWord(words);
    const bool named = id == flights_.front().reply.id;
    const std::optional<Reply::Kind> kind = meaningOf(asked, code);
    const bool wanted = (asked == Asked::check && code == 238) || (asked == Asked::ihave && code == 335);
    if (!kind && !wanted) throw unexpected(line);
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
    slice_.bytes += flight.reply.offer.size;
    flights_.push_back({streaming_ ? Asked::takethis : Asked::article, std::move(flight.reply), {}});
  }

  void conclude(Reply reply) {
    countReply(slice_, reply.kind);
    replies_.push_back(std::move(reply));
  }

  // Only an article that was alone on the connection can be blamed.
  void breakOff(const Hangup& error) {
    slice_.end(error);
    if (flights_.size() != 1) return;
    flights_.front().reply.kind = Reply::Kind::broke;
    flights_.front().reply.text = slice_.ended;
    conclude(std::move(flights_.front().reply));
    flights_.clear();
  }

  Store& store_;
  EventLog& remarks_;
  Wire& wire_;
  SharedFeedQueue& offers_;
  const bool streaming_;
  WorkSlice& slice_;
  ArticleReader reader_;
  std::vector<Offer> unread_;  // last first
  std::deque<Flight> flights_;
  size_t heldBytes_ = 0;
  std::vector<Reply> replies_;
};

}  // namespace

void countReply(WorkSlice& slice, Reply::Kind kind) {
  using Kind = Reply::Kind;
  slice.taken += kind == Kind::taken ? 1 : 0;
  slice.declined += kind == Kind::declined ? 1 : 0;
  slice.rejected += kind == Kind::rejected ? 1 : 0;
  slice.deferred += kind >= Kind::deferred ? 1 : 0;
}

WorkSlice push(Store& store, EventLog& remarks, Wire& wire, SharedFeedQueue& offers, bool streaming) {
  WorkSlice slice;
  slice.watch.enter(Stage::route);
  Sender(store, remarks, wire, offers, streaming, slice).run();
  slice.watch.enter(Stage::route);
  return slice;
}

bool awaitOffers(Store& store, Wire& wire, SharedFeedQueue& offers) {
  const bool any = offers.await(store, std::chrono::milliseconds(250));
  wire.fill({});
  if (const auto line = wire.in.peekLine()) throw unexpected(*line);
  return any;
}

}  // namespace tidings
