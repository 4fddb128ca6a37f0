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

std::vector<Listed> unknownIn(Store& store, const Intake& intake, std::string_view listing, WorkSlice& slice) {
  std::vector<Listed> unknown;
  while (!listing.empty()) {
    std::string_view line = takeUntil(listing, '\n');
    const uint64_t number = parseNumber(takeWord(line)).value_or(0);
    const std::string_view id = trim(line);
    const bool known = store.readAhead([&, hash = store.hashOf(id)](const ReadView& view) {
      const Found found = view.find(hash);
      return found ? found->state != State::lost : intake.seenByInn(view, id).has_value();
    });
    if (known) {
      ++slice.declined;
    } else {
      unknown.push_back({number, id});
    }
  }
  return unknown;
}

// A failure of one line, after which the connection goes on.
bool isAboutArticle(std::string_view reply) {
  const uint64_t code = parseNumber(takeWord(reply)).value_or(0);
  return code > 400 && code < 600;
}

void fetchAll(const Store& store, const Limits& limits, Wire& wire, ArticleBatcher& batcher,
              const std::vector<Listed>& wanted, PullSlice& slice, uint64_t& awaited) {
  const auto await = [&](const auto& ready) {
    for (;;) {
      if (const auto result = ready()) return *result;
      batcher.flush();
      const During waiting(slice.watch, Stage::input);
      wire.send(SIZE_MAX);
      wire.need();
    }
  };
  for (size_t asked = 0, done = 0; done < wanted.size(); ++done) {
    for (; asked < std::min(wanted.size(), done + kMostAsked); ++asked)
      wire.out += "ARTICLE " + std::to_string(wanted[asked].number) + "\r\n";
    awaited = wanted[done].number;
    const std::string_view reply = await([&wire] { return wire.in.peekLine(); });
    wire.in.dropLine();
    if (reply.starts_with("423") || reply.starts_with("430")) continue;  // it has gone since it was listed
    if (isAboutArticle(reply)) {
      slice.passedOver.push_back({awaited, std::string(reply.substr(0, 100))});
      continue;
    }
    if (!reply.starts_with("220")) throw Hangup("it answered ARTICLE with " + quoted(reply));
    const Inbox::Block block = await([&] { return wire.in.takeBlock(limits.articleBytes); });
    const std::string_view own = findMessageId(block.bytes);
    readOffered(store, batcher.next(), own.empty() ? wanted[done].id : own, block);
    slice.bytes += block.size;
    slice.lastFetched = awaited;
    if (batcher.full()) batcher.flush();
  }
  batcher.flush();
}

}  // namespace

PullSlice fetchListed(Store& store, Intake& intake, Wire& wire, const Origin& origin, std::string_view listing) {
  PullSlice slice;
  uint64_t awaited = 0;
  try {
    ArticleBatcher batcher(
        intake, origin, slice.watch,
        [&slice](const ReadView&, const Candidate& candidate, const Filed&) { slice.count(candidate); });
    fetchAll(store, intake.limits(), wire, batcher, unknownIn(store, intake, listing, slice), slice, awaited);
    slice.watch.enter(Stage::sync);
    store.awaitDurable();
  } catch (const Hangup& error) {
    slice.end(error);
    slice.brokeAt = awaited;
  } catch (const std::runtime_error& error) {
    slice.ended = error.what();
  }
  slice.watch.enter(Stage::parse);
  return slice;
}

}  // namespace tidings
