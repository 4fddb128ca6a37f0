#include "query/policy_preview.h"

#include <algorithm>

#include "site/sys_effect.h"
#include "store/cursor.h"

namespace tidings {
namespace {

// Empty if the group is not under the prefix.
std::string_view hierarchyOf(std::string_view group, std::string_view under) {
  if (under.empty()) return group.substr(0, group.find('.'));
  if (!group.starts_with(under) || (group.size() > under.size() && group[under.size()] != '.')) return {};
  return group.substr(0, group.find('.', under.size() + 1));
}

}  // namespace

namespace {

RoutingMap mapOnce(Store& store, const Policy& policy, std::string_view under, size_t limit) {
  RoutingMap map;
  std::vector<uint32_t> ids;
  store.read([&](const ReadView& view) {
    for (uint32_t id = 0; id < view.feedCount(); ++id) {
      if (view.feed(id).inSys) ids.push_back(id);
    }
    policy.sortAsInSys(view, ids);
    for (const uint32_t id : ids) map.sites.push_back(view.feed(id).name);
  });
  NameMap names;
  Cursor::forEachActiveGroup(store, [&](const ReadView& view, uint32_t id) {
    const std::string_view group = view.groups().name(id);
    const std::string_view name = hierarchyOf(group, under);
    if (name.empty()) return;
    const uint32_t number = names.add(name);
    if (number == map.rows.size()) map.rows.push_back({std::string(name), 0, 0, false, {}});
    ++map.rows[number].groups;
    map.rows[number].deeper |= name != group;
  });
  map.hierarchies = map.rows.size();
  std::ranges::sort(
      map.rows, [](const auto& a, const auto& b) { return std::tie(b.groups, a.name) < std::tie(a.groups, b.name); });
  map.rows.resize(std::min(limit, map.rows.size()));

  NameMap shown;
  for (RoutingMap::Row& row : map.rows) {
    shown.add(row.name);
    row.fed.resize(ids.size());
  }
  Cursor::forEachActiveGroup(store, [&](const ReadView& view, uint32_t id) {
    const auto number = shown.find(hierarchyOf(view.groups().name(id), under));
    if (!number) return;
    const Standing standing = standingOf(view.groups(), id);
    map.rows[*number].accepted += standing != Standing::refused && policy.router(view).wanted(id) ? 1 : 0;
    const ConstBits sites = sitesFed(policy.router(view), id, standing);
    for (size_t i = 0; i < ids.size(); ++i) map.rows[*number].fed[i] += testBit(sites, ids[i]) ? 1 : 0;
  });
  return map;
}

}  // namespace

// A map that was made across a change of sys is made again.
RoutingMap mapRouting(Store& store, const Policy& policy, std::string_view under, size_t limit) {
  const auto revision = [&store] { return store.readAhead([](const ReadView& view) { return view.sysRevision(); }); };
  for (;;) {
    const uint32_t before = revision();
    RoutingMap map = mapOnce(store, policy, under, limit);
    if (revision() == before) return map;
  }
}

}  // namespace tidings
