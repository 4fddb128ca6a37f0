#include "feed/requeue.h"

#include "query/browse.h"
#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

std::optional<uint32_t> feedNamed(Relay& relay, std::string_view site) {
  return Store::Access(relay.store)->feeds.find(site);
}

uint64_t endOfPage(uint64_t from, uint64_t end) {
  return std::min(end, History::firstOfPage(from) + HistoryPage::kSlots);
}

bool routesTo(uint32_t site, Router& router, const Groups& groups, const ArticleRecord& record) {
  const StoredRouting stored(record);
  router.begin();
  for (const std::string_view name : stored.headers.groups()) {
    if (const auto id = groups.findActive(name)) {
      router.list(*id);
    } else {
      router.listUnknown(name);
    }
  }
  return testBit(router.sites(stored.routing), site);
}

}  // namespace

std::optional<uint64_t> requeue(Relay& relay, std::string_view site, int64_t sinceMs, std::string_view groups) {
  const std::optional<uint32_t> id = feedNamed(relay, site);
  if (!id) return std::nullopt;
  const uint64_t end = relay.store.view([](Store::Access& catalog) { return catalog->totals.nextSequence; });
  const std::vector<bool> matching = groupsMatching(relay, groups);
  const auto wanted = [&matching](const Link& link) { return !link.gone() && matching[link.group()]; };
  ArticleReader reader(relay.store);
  uint64_t count = 0;
  for (uint64_t from = 0; from < end; from = endOfPage(from, end)) {
    std::vector<uint64_t> candidates;
    {
      const Store::Access catalog(relay.store);
      catalog->history.forEach(from, endOfPage(from, end), [&](const Found& found) {
        if (found->arrival >= sinceMs / 1000 && std::ranges::any_of(found.links(), wanted) &&
            !catalog->feeds.waiting(*id, found)) {
          candidates.push_back(found.sequence());
        }
        return true;
      });
    }
    for (std::span<const uint64_t> unread = candidates; !unread.empty(); relay.store.giveWay()) {
      const std::span<const ArticleRecord> records = reader.read(unread);
      std::vector<uint64_t> chosen;
      Store::Access catalog(relay.store);
      for (const ArticleRecord& record : records) {
        if (routesTo(*id, *relay.policy.router, catalog->groups, record)) chosen.push_back(record.head.sequence);
      }
      catalog.requeue(*id, chosen);
      count += chosen.size();
    }
  }
  relay.store.awaitDurable();
  return count;
}

std::optional<uint64_t> sendAgain(Relay& relay, std::string_view site, std::string_view id) {
  return relay.store.view([&](Store::Access& catalog) -> std::optional<uint64_t> {
    const auto feed = catalog->feeds.find(site);
    if (!feed) return std::nullopt;
    const Found found = catalog->history.find(relay.hashOf(id));
    if (!found || !found->stored()) throw BadRequest("this site has no copy of " + quoted(id) + " to send");
    if (catalog->feeds.waiting(*feed, found)) return 0;
    catalog.requeue(*feed, std::array{found.sequence()});
    return 1;
  });
}

std::optional<uint64_t> dropQueue(Relay& relay, std::string_view site) {
  const std::optional<uint32_t> id = feedNamed(relay, site);
  if (!id) return std::nullopt;
  relay.store.room();  // gives up the reserve if need be
  const uint64_t end = Store::Access(relay.store)->totals.nextSequence;
  uint64_t count = 0;
  for (uint64_t from = 0; from < end; relay.store.giveWay()) {
    Store::Access catalog(relay.store);
    const Found oldest = catalog->talliedFeeds().oldest(*id);
    if (!oldest || oldest.sequence() >= end) break;
    from = endOfPage(oldest.sequence(), end);
    count += catalog.discard({oldest.sequence(), from, *id});
  }
  relay.store.awaitDurable();
  return count;
}

}  // namespace tidings
