#include "query/lookup.h"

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
    return found ? std::optional(found->state == State::live ? found.sequence() : 0) : std::nullopt;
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
    return statusOf(catalog->groups[*id]);
  });
}

SiteStatus describeSite(Relay& relay) {
  SiteStatus status;
  status.room = relay.store.room();
  const TreeStatus tree = relay.tree ? relay.tree->status() : TreeStatus{};
  relay.store.view([&](Store::Access& catalog) {
    status.live = catalog->live;
    status.held = catalog->held;
    status.remembered = catalog->history.ids().size();
    status.groups = catalog->groups.activeCount();
    for (uint32_t id = 0; id < catalog->groups.size(); ++id) {
      if (!catalog->groups[id].active() || catalog->groups[id].high <= status.highestNumber) continue;
      status.highestNumber = catalog->groups[id].high;
      status.highestGroup = catalog->groups.name(id);
    }
    status.lastRun = std::max(catalog->totals.lastRun, relay.refusals.lastRunAtStart());
    status.nextSequence = catalog->totals.nextSequence;
    status.sysRevision = catalog->feeds.revision;
    status.activeRevision = catalog->groups.revision;
    status.problems = catalog->problems;
    if (relay.tree)
      status.treeBehind = catalog->totals.nextSequence - std::min(tree.nextSequence, catalog->totals.nextSequence);
    return true;
  });
  if (const std::string failure = relay.store.checkpointFailure(); !failure.empty()) {
    status.problems.push_back("the last checkpoint failed, so the next start will take longer: " + failure);
  }
  if (status.room.full) status.problems.push_back(status.room.whyFull());
  if (!tree.error.empty()) status.problems.push_back("the spool tree is behind: " + tree.error);
  return status;
}

}  // namespace tidings
