#include "feed/batch_plan.h"

#include <numeric>

#include "site/naming.h"

namespace tidings {
namespace {

constexpr size_t kMostArticles = 1'000'000;  // bounds the memory of a plan

uint64_t framedSize(uint32_t size) {
  uint64_t digits = 1;
  for (uint32_t rest = size; rest >= 10; rest /= 10) ++digits;
  return kBatchLine.size() + digits + 1 + size;
}

struct Cursor {
  Acknowledgement range;
  uint64_t requeues;
};

// epoch.site.from.to.requeues.signature
std::string cursorFor(const Identity& identity, const Cursor& cursor) {
  const Acknowledgement& range = cursor.range;
  std::string text;
  for (const uint64_t part : {identity.epoch, range.site, range.from, range.to, cursor.requeues}) {
    text += std::to_string(part) + ".";
  }
  return text + std::to_string(siphash(identity.key, text).low);
}

Cursor parseCursor(const Identity& identity, std::string_view cursor) {
  std::string_view rest = cursor;
  const auto next = [&rest] { return parseNumber(takeUntil(rest, '.')); };
  const std::optional<uint64_t> epoch = next();
  const uint64_t site = next().value_or(0);
  const Cursor parsed{{next().value_or(0), next().value_or(0), site}, next().value_or(0)};
  if (cursorFor(identity, parsed) == cursor) return parsed;
  if (epoch && *epoch != identity.epoch && parseNumber(rest)) {
    throw BadRequest("the cursor is from another store, or from before a restore; fetch the batch again");
  }
  throw BadRequest("that is not a cursor from this site; send the Tidings-Cursor header of the batch unchanged");
}

// Adds from one page of history at most, so the lock is soon given up. Returns where to go on, or `end` if full.
uint64_t extend(BatchPlan& plan, const Catalog& catalog, uint32_t site, uint64_t from, uint64_t end,
                uint64_t maxBytes) {
  uint64_t next = std::min(end, History::firstOfPage(from) + HistoryPage::kSlots);
  catalog.history.forEach(from, next, [&](const Found& found) {
    if (!catalog.feeds.waiting(site, found)) return true;
    const uint64_t bytes = plan.bytes + framedSize(found->size);
    if (!plan.sequences.empty() && (bytes > maxBytes || plan.sequences.size() == kMostArticles)) {
      next = end;
      return false;
    }
    plan.sequences.push_back(found.sequence());
    plan.bytes = bytes;
    return true;
  });
  return next;
}

}  // namespace

std::vector<FeedStatus> listFeeds(Relay& relay) {
  return relay.store.view([&relay](Store::Access& catalog) {
    Feeds& feeds = catalog->talliedFeeds();
    std::vector<uint32_t> ids(feeds.all().size());
    std::iota(ids.begin(), ids.end(), 0);
    sortAsInSys(relay.policy, ids);
    std::vector<FeedStatus> list;
    for (const uint32_t id : ids) {
      const Feed& feed = feeds.all()[id];
      if (!feed.inSys && feed.counts.queued == 0) continue;
      list.push_back({feed.name, feed.inSys, feed.counts, std::nullopt});
      if (const Found oldest = feeds.oldest(id)) list.back().oldestMs = int64_t{oldest->arrival} * 1000;
    }
    return list;
  });
}

std::optional<BatchPlan> planBatch(Relay& relay, std::string_view site, uint64_t maxBytes) {
  uint64_t requeues = 0;
  const auto queue = relay.store.view([&](Store::Access& catalog) -> std::optional<Acknowledgement> {
    const auto id = catalog->feeds.find(site);
    if (!id) return std::nullopt;
    requeues = catalog->feeds.all()[*id].requeues;
    const uint64_t end = catalog->totals.nextSequence;
    const Found oldest = catalog->talliedFeeds().oldest(*id);
    return Acknowledgement{oldest ? oldest.sequence() : end, end, *id};
  });
  if (!queue) return std::nullopt;
  BatchPlan plan;
  for (uint64_t from = queue->from; from < queue->to;) {
    from = extend(plan, *Store::Access(relay.store), static_cast<uint32_t>(queue->site), from, queue->to, maxBytes);
  }
  if (!plan.sequences.empty()) {
    plan.cursor =
        cursorFor(relay.store.identity(), {{plan.sequences.front(), plan.sequences.back() + 1, queue->site}, requeues});
  }
  return plan;
}

std::optional<uint64_t> acknowledge(Relay& relay, std::string_view site, std::string_view cursor) {
  relay.store.room();  // gives up the reserve if need be
  return relay.store.view([&](Store::Access& catalog) -> std::optional<uint64_t> {
    const auto id = catalog->feeds.find(site);
    if (!id) return std::nullopt;
    const auto [range, requeues] = parseCursor(relay.store.identity(), cursor);
    if (range.site != *id) throw BadRequest("the cursor belongs to another site's feed");
    if (range.to > catalog->totals.nextSequence)
      throw BadRequest("the cursor is newer than this store; fetch the batch again");
    const Feed& feed = catalog->feeds.all()[*id];
    if (feed.requeues != requeues || feed.settled.nextOutside(range.from) >= range.to) return 0;
    return catalog.acknowledge(range);
  });
}

}  // namespace tidings
