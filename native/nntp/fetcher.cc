#include "nntp/fetcher.h"

#include "article/ascii.h"
#include "intake/article_batcher.h"
#include "nntp/receiver.h"

namespace tidings {
namespace {

constexpr size_t kMostAsked = 200;

struct Listed {
  uint64_t number;
  std::string_view id;
};

std::vector<Listed> unknownIn(Relay& relay, std::string_view listing, Spell& spell) {
  std::vector<Listed> unknown;
  while (!listing.empty()) {
    std::string_view line = takeUntil(listing, '\n');
    const bool overview = std::ranges::count(line, '\t') >= 7;
    const std::optional<uint64_t> number = parseNumber(takeWord(line));
    if (!number) throw Hangup("its list of articles has a line without a number");
    for (int field = 0; overview && field < 4; ++field) takeUntil(line, '\t');
    const std::string_view id = trim(overview ? takeUntil(line, '\t') : line);
    const Store::Access catalog(relay.store);
    const Found found = catalog->history.find(relay.hashOf(id));
    if (found && found->state != State::lost) {
      ++spell.declined;
    } else {
      unknown.push_back({*number, id});
    }
  }
  return unknown;
}

void fetchAll(Relay& relay, Wire& wire, Turns& turns, const std::vector<Listed>& wanted, Spell& spell) {
  const auto await = [&](const auto& ready) {
    for (;;) {
      if (const auto result = ready()) return *result;
      turns.flush();
      const During waiting(spell.watch, Stage::input);
      wire.send(SIZE_MAX);
      wire.need();
    }
  };
  for (size_t asked = 0, done = 0; done < wanted.size(); ++done) {
    for (; asked < std::min(wanted.size(), done + kMostAsked); ++asked)
      wire.out += "ARTICLE " + std::to_string(wanted[asked].number) + "\r\n";
    const std::string_view reply = await([&wire] { return wire.in.peekLine(); });
    wire.in.dropLine();
    if (reply.starts_with("423") || reply.starts_with("430")) continue;  // it has gone since it was listed
    if (!reply.starts_with("220")) throw Hangup("it answered ARTICLE with " + quoted(reply));
    const Inbox::Block block = await([&] { return wire.in.takeBlock(relay.options.limits.articleBytes); });
    const std::string_view own = findMessageId(block.bytes);
    readOffered(relay, turns.next(), own.empty() ? wanted[done].id : own, block);
    spell.bytes += block.size;
    if (turns.full()) turns.flush();
  }
  turns.flush();
}

}  // namespace

Spell fetchListed(Relay& relay, Wire& wire, const Origin& origin, std::string_view listing) {
  Spell spell;
  try {
    Turns turns(relay, origin, spell.watch,
                [&spell](const Catalog&, const Candidate& candidate, const Filer&) { spell.count(candidate); });
    fetchAll(relay, wire, turns, unknownIn(relay, listing, spell), spell);
    spell.watch.enter(Stage::sync);
    relay.store.awaitDurable();
  } catch (const std::runtime_error& error) {
    spell.ended = error.what();
  }
  spell.watch.enter(Stage::parse);
  return spell;
}

}  // namespace tidings
