#include "feed/batch_plan.h"

#include <numeric>

#include "store/cursor.h"

namespace tidings {
namespace {

constexpr size_t kMostArticles = 1'000'000;  // bounds the memory of a plan

uint64_t framedSize(uint32_t size) {
  uint64_t digits = 1;
  for (uint32_t rest = size; rest >= 10; rest /= 10) ++digits;
  return kBatchLine.size() + digits + 1 + size;
}

// What the cursor of a batch says.
struct Served {
  Acknowledgement range;
  uint64_t requeues;
};

// epoch.site.from.to.requeues.signature
std::string cursorFor(const Identity& identity, const Served& served) {
  const Acknowledgement& range = served.range;
  std::string text;
  for (const uint64_t part : {identity.epoch, range.site, range.from, range.to, served.requeues}) {
    text += std::to_string(part) + ".";
  }
  return text + std::to_string(siphash(identity.key, text).low);
}

Served parseCursor(const Identity& identity, std::string_view cursor) {
  std::string_view rest = cursor;
  const auto next = [&rest] { return parseNumber(takeUntil(rest, '.')); };
  const std::optional<uint64_t> epoch = next();
  const uint64_t site = next().value_or(0);
  const Served parsed{{next().value_or(0), next().value_or(0), site}, next().value_or(0)};
  if (cursorFor(identity, parsed) == cursor) return parsed;
  if (epoch && *epoch != identity.epoch && parseNumber(rest)) {
    throw BadRequest("the cursor is from another store, or from before a restore; fetch the batch again");
  }
  throw BadRequest("that is not a cursor from this site; send the Tidings-Cursor header of the batch unchanged");
}

}  // namespace

std::vector<FeedStatus> listFeeds(Store& store, const Policy& policy) {
  return store.read([&policy](const ReadView& view) {
    std::vector<uint32_t> ids(view.feedCount());
    std::iota(ids.begin(), ids.end(), 0);
    policy.sortAsInSys(view, ids);
    std::vector<FeedStatus> list;
    for (const uint32_t id : ids) {
      const FeedStatus status{view.feed(id).name, view.feed(id).inSys, view.countsOf(id), std::nullopt};
      if (!status.inSys && status.counts.queued == 0) continue;
      list.push_back(status);
      if (const Found oldest = view.oldestQueued(id)) list.back().oldestMs = int64_t{oldest->arrival} * 1000;
    }
    return list;
  });
}

std::optional<BatchPlan> planBatch(Store& store, std::string_view site, uint64_t maxBytes) {
  uint64_t requeues = 0;
  const std::optional<uint32_t> id = store.readAhead([&](const ReadView& view) {
    const auto found = view.findFeed(site);
    if (found) requeues = view.feed(*found).requeues;
    return found;
  });
  if (!id) return std::nullopt;
  BatchPlan plan;
  Cursor::ofFeed(store, *id).forEach([&](const ReadView& /*view*/, const Found& found) {
    const uint64_t bytes = plan.bytes + framedSize(found->size);
    if (!plan.sequences.empty() && (bytes > maxBytes || plan.sequences.size() == kMostArticles)) return false;
    plan.sequences.push_back(found.sequence());
    plan.bytes = bytes;
    return true;
  });
  if (!plan.sequences.empty())
    plan.cursor = cursorFor(store.identity(), {{plan.sequences.front(), plan.sequences.back() + 1, *id}, requeues});
  return plan;
}

std::optional<uint64_t> acknowledge(Store& store, std::string_view site, std::string_view cursor) {
  return store.write([&](Transaction& transaction) -> std::optional<uint64_t> {
    const auto id = transaction.findFeed(site);
    if (!id) return std::nullopt;
    const auto [range, requeues] = parseCursor(store.identity(), cursor);
    if (range.site != *id) throw BadRequest("the cursor belongs to another site's feed");
    if (range.to > transaction.totals().nextSequence)
      throw BadRequest("the cursor is newer than this store; fetch the batch again");
    const Feed& feed = transaction.feed(*id);
    if (feed.requeues != requeues || feed.settled.nextOutside(range.from) >= range.to) return 0;
    return transaction.acknowledge(range);
  });
}

}  // namespace tidings
