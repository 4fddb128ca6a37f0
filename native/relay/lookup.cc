#include "relay/lookup.h"

#include "store/article_reader.h"

namespace tidings {
namespace {

using Status = Fetched::Status;

// A sequence number of 0 stands for an article that there once was.
Fetched fetch(Relay& relay, std::optional<uint64_t> sequence) {
  if (!sequence) return {};
  ArticleReader reader(relay.store);
  const ArticleRecord* record = reader.read(*sequence);
  return record == nullptr ? Fetched{Status::gone, {}} : Fetched{Status::found, std::string(record->article)};
}

}  // namespace

Fetched fetchArticle(Relay& relay, std::string_view id) {
  return fetch(relay, relay.store.view([hash = relay.hashOf(id)](Store::Access& catalog) {
    const Found found = catalog->history.find(hash);
    return found ? std::optional(found.sequence()) : std::nullopt;
  }));
}

Fetched fetchArticle(Relay& relay, std::string_view group, uint64_t number) {
  return fetch(relay, relay.store.view([&](Store::Access& catalog) -> std::optional<uint64_t> {
    const auto id = catalog->groups.findActive(group);
    if (!id || number == 0 || number > catalog->groups[*id].high) return std::nullopt;
    return catalog->groups[*id].articles.find(number).value_or(0);
  }));
}

std::optional<GroupStatus> describeGroup(Relay& relay, std::string_view name) {
  return relay.store.view([name](Store::Access& catalog) -> std::optional<GroupStatus> {
    const auto id = catalog->groups.findActive(name);
    if (!id) return std::nullopt;
    const Group& group = catalog->groups[*id];
    return GroupStatus{group.flag, group.low(), group.high, group.articles.count()};
  });
}

SiteStatus describeSite(Relay& relay) {
  SiteStatus status = relay.store.view([&relay](Store::Access& catalog) {
    return SiteStatus{.articles = catalog->articles,
                      .articleBytes = catalog->articleBytes,
                      .remembered = catalog->history.ids().size(),
                      .groups = catalog->groups.activeCount(),
                      .lastRun = std::max(catalog->totals.lastRun, relay.refusals.lastRunAtStart()),
                      .sysRevision = catalog->feeds.revision,
                      .activeRevision = catalog->groups.revision,
                      .problems = catalog->problems};
  });
  status.freeBytes = relay.disk.freeBytes(relay.options.folder);
  if (const std::string failure = relay.store.checkpointFailure(); !failure.empty()) {
    status.problems.push_back("the last checkpoint failed, so the next start will take longer: " + failure);
  }
  return status;
}

}  // namespace tidings
