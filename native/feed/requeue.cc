#include "feed/requeue.h"

#include "feed/replies.h"
#include "site/stored_routing.h"
#include "store/cursor.h"

namespace tidings {
namespace {

std::optional<uint32_t> feedNamed(Store& store, std::string_view site) {
  return store.read([site](const ReadView& view) { return view.findFeed(site); });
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

std::optional<uint64_t> requeue(Store& store, EventLog& remarks, const Policy& policy, std::string_view site,
                                int64_t sinceMs, std::string_view groups) {
  const std::optional<uint32_t> id = feedNamed(store, site);
  if (!id) return std::nullopt;
  Cursor cursor = Cursor::ofHistory(store);
  const std::vector<bool> matching = groupsMatching(store, groups);
  const auto wanted = [&](const ReadView& view, const Found& found) {
    return found->arrival >= sinceMs / 1000 && found.inAny([&](uint32_t group) { return matching[group]; }) &&
           !view.isQueued(*id, found);
  };
  uint64_t count = 0;
  for (auto records = cursor.nextArticles(wanted); !records.empty(); records = cursor.nextArticles(wanted)) {
    store.writeAhead([&](Transaction& transaction) {
      std::vector<uint64_t> chosen;
      for (const ArticleRecord& record : records) {
        if (!routesTo(*id, policy.router(transaction), transaction.groups(), record)) continue;
        chosen.push_back(record.head.sequence);
        const Found found = transaction.at(record.head.sequence);
        if (found && testBit(found.sites(), *id)) noteRequeue(transaction, remarks, record.head.id);
      }
      remarks.flush(transaction, 0, std::string(site));
      transaction.requeue(*id, chosen);
      count += chosen.size();
    });
  }
  store.awaitDurable();
  return count;
}

std::optional<uint64_t> sendAgain(Store& store, EventLog& remarks, std::string_view site, std::string_view id) {
  return store.write([&](Transaction& transaction) -> std::optional<uint64_t> {
    const auto feed = transaction.findFeed(site);
    if (!feed) return std::nullopt;
    const Found found = transaction.find(store.hashOf(id));
    if (!found || !found->stored()) throw BadRequest("this site has no copy of " + quoted(id) + " to send");
    if (transaction.isQueued(*feed, found)) return 0;
    noteRequeue(transaction, remarks, found->id);
    remarks.flush(transaction, 0, std::string(site));
    transaction.requeue(*feed, std::array{found.sequence()});
    return 1;
  });
}

std::optional<uint64_t> dropQueue(Store& store, std::string_view site) {
  const std::optional<uint32_t> id = feedNamed(store, site);
  if (!id) return std::nullopt;
  store.room();  // gives up the reserve if need be
  uint64_t count = 0;
  for (Cursor cursor = Cursor::ofFeed(store, *id); !cursor.done();) {
    const uint64_t from = cursor.position();
    cursor.step([](const ReadView& /*view*/, const Found& /*found*/) { return true; },
                [&](Transaction& transaction) { count += transaction.discard({from, cursor.position(), *id}); });
  }
  store.awaitDurable();
  return count;
}

}  // namespace tidings
