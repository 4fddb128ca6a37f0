#include "query/group_controls.h"

#include <algorithm>
#include <utility>

#include "store/follower.h"

namespace tidings {

constexpr size_t kMostControlsAtOnce = 200;
constexpr int kMostSteps = 16;
constexpr size_t kMostControlBytes = size_t{512} << 10;

namespace {

GroupControls findChosen(Store& store, uint64_t from, const auto& chosen) {
  GroupControls found;
  std::vector<uint64_t> sequences;
  size_t bytes = 0;
  const auto take = [&](const ReadView& view, const Found& one) {
    if (!chosen(view, one)) return true;
    found.more = sequences.size() == kMostControlsAtOnce || bytes >= kMostControlBytes;
    if (found.more) return false;
    sequences.push_back(one.sequence());
    bytes += one->size;
    return true;
  };
  Follower follower(store, from);
  for (int steps = 1; !found.more && follower.step(take); ++steps) found.more = steps == kMostSteps;
  found.next = follower.position();
  ArticleReader(store).forEach(sequences, [&found](const ArticleRecord& record) {
    found.messages.push_back({record.head.sequence, std::string(record.source), std::string(record.article)});
  });
  return found;
}

std::vector<uint32_t> idsOfGroups(const Groups& groups, const std::vector<std::string>& names) {
  std::vector<uint32_t> ids;
  for (const std::string& name : names) {
    if (const auto id = groups.idOf(name)) ids.push_back(groups.resolve(*id).value_or(*id));
  }
  return ids;
}

}  // namespace

GroupControls findGroupControls(Store& store, uint64_t from) {
  return findChosen(store, from, [](const ReadView& /*view*/, const Found& one) {
    return (one->flags & ArticleHead::kGroupControl) != 0;
  });
}

GroupControls findNotices(Store& store, uint64_t from, const std::vector<std::string>& groups) {
  std::vector<uint32_t> ids;
  uint32_t groupsSeen = 0;  // a notice may make its group between two steps
  return findChosen(store, from, [&](const ReadView& view, const Found& one) {
    if (!one->stored() || (one->flags & (ArticleHead::kImported | ArticleHead::kSalvaged)) != 0) return false;
    if (std::exchange(groupsSeen, view.groups().size()) != view.groups().size())
      ids = idsOfGroups(view.groups(), groups);
    return std::ranges::find_first_of(one.links(), ids, {}, &Link::group) != one.links().end();
  });
}

}  // namespace tidings
