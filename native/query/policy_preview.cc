#include "query/policy_preview.h"

#include <algorithm>

#include "article/lists.h"
#include "site/stored_routing.h"
#include "store/cursor.h"

namespace tidings {
namespace {

// Empty if the group is not under the prefix.
std::string_view hierarchyOf(std::string_view group, std::string_view under) {
  if (under.empty()) return group.substr(0, group.find('.'));
  if (!group.starts_with(under) || (group.size() > under.size() && group[under.size()] != '.')) return {};
  return group.substr(0, group.find('.', under.size() + 1));
}

// Returns whether one of them is moderated.
bool describeGroups(Store& store, const Policy& policy, std::span<const std::string_view> names, PolicyTest& test) {
  const auto explist = store.read([&policy](const ReadView& view) { return policy.explist(view); });
  ExplistIndex index(*explist);
  return store.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    bool moderated = false;
    for (const std::string_view name : names) {
      const auto id = groups.findActive(name);
      const auto home = id ? groups.resolve(*id) : std::nullopt;
      const bool own = home && groups[*home].flag == "m";
      const ExplistLine* line = index.lineFor(home ? groups.name(*home) : name, own);
      test.groups.push_back({std::string(name), id ? groups[*id].flag : "", line == nullptr ? 0 : line->line,
                             line == nullptr ? "" : line->text});
      moderated |= own;
    }
    return moderated;
  });
}

}  // namespace

PolicyTest testPolicy(Store& store, const Settings& settings, const Policy& policy, std::string_view input,
                      std::string_view sysText) {
  Diagnostics diagnostics(sysText);
  const Sys sys = parseSys(sysText, settings.live().site, kUnlimited, diagnostics);
  requireSound(diagnostics, "sys");

  const std::string article = std::string(trim(input)) + "\n";
  Headers headers;
  std::vector<std::string_view> names;
  if (article.find(':') != std::string::npos) headers.parse(article, kUnlimited);  // a few headers will do
  splitNewsgroups(article.find(':') == std::string::npos ? article : headers[Field::newsgroups], names);
  if (names.empty()) throw BadRequest("give the name of a group, or an article with a Newsgroups header");
  if (names.size() > settings.limits.groupsPerArticle)
    throw BadRequest("that names too many groups (max-groups-per-article)");

  PolicyTest test;
  const bool moderated = describeGroups(store, policy, names, test);
  const Match match = ngmatch(sys.accepted, names);
  test.wanted = match.yes;
  test.reason = sys.acceptedLine == 0 ? "sys has no ME entry, so everything is accepted" : describe(match, names);
  test.sites = decisions(
      sys, names, {headers[Field::path], headers[Field::distribution], "", moderated, article.size(), names.size()});
  return test;
}

RoutingMap mapRouting(Store& store, const Policy& policy, std::string_view under, size_t limit) {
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
    if (number == map.rows.size()) map.rows.push_back({std::string(name), 0, false, {}});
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
    const ConstBits sites = policy.router(view).sitesOf(id);
    for (size_t i = 0; i < ids.size(); ++i) map.rows[*number].fed[i] += testBit(sites, ids[i]) ? 1 : 0;
  });
  return map;
}

}  // namespace tidings
