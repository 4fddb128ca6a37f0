#include "query/lookup.h"

#include "store/article_reader.h"

namespace tidings {
namespace {

using Status = Fetched::Status;

Fetched fetch(Store& store, std::optional<uint64_t> sequence) {
  if (!sequence) return {};
  ArticleReader reader(store);
  const ArticleRecord* record = reader.read(*sequence);
  return record == nullptr ? Fetched{Status::gone, {}} : Fetched{Status::found, std::string(record->article)};
}

// An article that is on the disk may be shown at once. Any other answer may rest on a change that is not there yet.
std::optional<uint64_t> findDurably(Store& store, const auto& find) {
  const auto [sequence, settled] = store.readAhead([&](const ReadView& view) {
    const std::optional<uint64_t> answer = find(view);
    const Found found = answer.value_or(0) == 0 ? Found{} : view.at(*answer);
    return std::pair(answer, found && found->position < store.durable());
  });
  if (!settled) store.awaitDurable();
  return sequence;
}

}  // namespace

std::optional<uint64_t> findArticle(Store& store, std::string_view id) {
  return findDurably(store, [hash = store.hashOf(id)](const ReadView& view) {
    const Found found = view.find(hash);
    return found ? std::optional(found->state == State::live ? found.sequence() : 0) : std::nullopt;
  });
}

std::optional<uint64_t> findArticle(Store& store, std::string_view group, uint64_t number) {
  return findDurably(store, [&](const ReadView& view) -> std::optional<uint64_t> {
    const auto id = view.groups().findActive(group);
    if (!id || number == 0 || number > view.groups()[*id].high) return std::nullopt;
    return view.groups()[*id].articles.find(number).value_or(0);
  });
}

Fetched fetchArticle(Store& store, std::string_view id) { return fetch(store, findArticle(store, id)); }

Fetched fetchArticle(Store& store, std::string_view group, uint64_t number) {
  return fetch(store, findArticle(store, group, number));
}

std::optional<GroupStatus> describeGroup(Store& store, std::string_view name) {
  return store.read([name](const ReadView& view) -> std::optional<GroupStatus> {
    const auto id = view.groups().findActive(name);
    if (!id) return std::nullopt;
    return statusOf(view.groups()[*id]);
  });
}

SiteStatus describeSite(Store& store) {
  SiteStatus status;
  status.room = store.room();
  store.read([&](const ReadView& view) {
    status.live = view.live();
    status.held = view.held();
    status.remembered = view.rememberedIds();
    status.groups = view.groups().activeCount();
    for (uint32_t id = 0; id < view.groups().size(); ++id) {
      if (!view.groups()[id].active() || view.groups()[id].high <= status.highestNumber) continue;
      status.highestNumber = view.groups()[id].high;
      status.highestGroup = view.groups().name(id);
    }
    status.lastRun = view.totals().lastRun;
    status.nextSequence = view.totals().nextSequence;
    status.sysRevision = view.sysRevision();
    status.activeRevision = view.activeRevision();
    status.problems = view.problems();
  });
  for (std::string& problem : store.problems()) status.problems.push_back(std::move(problem));
  if (status.room.full) status.problems.push_back(status.room.whyFull());
  return status;
}

std::vector<std::string> lossesOfLog(Store& store) {
  std::vector<std::string> losses = store.read([](const ReadView& view) { return view.problems(); });
  // A checkpoint keeps its problems as words alone.
  std::erase_if(losses, [](const std::string& problem) {
    return problem.find(".log is missing") == std::string::npos && problem.find(" was cut short") == std::string::npos;
  });
  return losses;
}

}  // namespace tidings
