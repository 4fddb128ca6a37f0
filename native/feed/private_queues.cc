#include "feed/private_queues.h"

#include "policy/grant.h"
#include "site/stored_routing.h"
#include "store/cursor.h"

namespace tidings {
namespace {

// A feed that has left sys has no entries, so any private group keeps an article from it.
bool isClosed(const Sys& sys, std::string_view site, const PrivateHierarchies& closed, const ArticleRecord& record) {
  const StoredRouting stored(record);
  const auto& groups = stored.headers.groups();
  return std::ranges::any_of(groups, [&](std::string_view group) { return !closed.of(group).empty(); }) &&
         std::ranges::none_of(sys.entries, [&](const SysEntry& entry) {
           return equalsIgnoringCase(entry.name, site) && closed.gives(entry.patterns, groups);
         });
}

}  // namespace

uint64_t dropClosed(Store& store, const Policy& policy, const PrivateHierarchies& closed, bool dryRun) {
  Sys sys;
  std::vector<std::string> sites;
  store.read([&](const ReadView& view) {
    sys = policy.sys(view);
    for (uint32_t id = 0; id < view.feedCount(); ++id) sites.push_back(view.feed(id).name);
  });
  const auto suspect = [&closed](const ReadView& view, const Found& found) {
    return std::ranges::any_of(found.links(), [&](const Link& link) {
      const std::string_view group = view.groups().name(link.group());
      return isCatchAllGroup(group) || !closed.of(group).empty();
    });
  };
  uint64_t count = 0;
  for (uint32_t id = 0; id < sites.size(); ++id) {
    Cursor cursor = Cursor::ofFeed(store, id);
    for (auto records = cursor.nextArticles(suspect); !records.empty(); records = cursor.nextArticles(suspect)) {
      for (const ArticleRecord& record : records) {
        if (!isClosed(sys, sites[id], closed, record)) continue;
        const uint64_t sequence = record.head.sequence;
        count += dryRun ? 1 : store.writeAhead([&](Transaction& transaction) {
          return transaction.discard({sequence, sequence + 1, id});
        });
      }
    }
  }
  store.awaitDurable();
  return count;
}

}  // namespace tidings
