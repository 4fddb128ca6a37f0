#include "query/policy_preview.h"

#include <algorithm>

#include "article/lists.h"
#include "site/naming.h"
#include "site/policy.h"
#include "site/stored_routing.h"

namespace tidings {
namespace {

// Visits each active group under the lock, which it gives up every few thousand.
template <typename Visit>
void forEachActiveGroup(Relay& relay, Visit visit) {
  for (uint32_t id = 0, end = 1; id < end; relay.store.giveWay()) {
    const Store::Access catalog(relay.store);
    end = catalog->groups.size();
    for (const uint32_t stop = std::min(end, id + 2048); id < stop; ++id) {
      if (catalog->groups[id].active()) visit(id, catalog->groups.name(id));
    }
  }
}

// Empty if the group is not under the prefix.
std::string_view hierarchyOf(std::string_view group, std::string_view under) {
  if (under.empty()) return group.substr(0, group.find('.'));
  if (!group.starts_with(under) || (group.size() > under.size() && group[under.size()] != '.')) return {};
  return group.substr(0, group.find('.', under.size() + 1));
}

// Returns whether one of them is moderated.
bool describeGroups(Relay& relay, std::span<const std::string_view> names, PolicyTest& test) {
  const std::shared_ptr<const Explist> explist =
      relay.store.view([&relay](Store::Access& /*lock*/) { return relay.explist; });
  ExplistIndex index(*explist);
  bool moderated = false;
  const Store::Access catalog(relay.store);
  for (const std::string_view name : names) {
    const auto id = catalog->groups.findActive(name);
    const auto home = id ? catalog->groups.resolve(*id) : std::nullopt;
    const bool own = home && catalog->groups[*home].flag == "m";
    const ExplistLine* line = index.lineFor(home ? catalog->groups.name(*home) : name, own);
    test.groups.push_back({std::string(name), id ? catalog->groups[*id].flag : "", line == nullptr ? 0 : line->line,
                           line == nullptr ? "" : line->text});
    moderated |= own;
  }
  return moderated;
}

}  // namespace

PolicyTest testPolicy(Relay& relay, std::string_view input, std::string_view sysText) {
  Diagnostics diagnostics(sysText);
  const Sys sys = parseSys(sysText, relay.conduct().site, kUnlimited, diagnostics);
  requireSound(diagnostics, "sys");

  const std::string article = std::string(trim(input)) + "\n";
  Headers headers;
  std::vector<std::string_view> names;
  if (article.find(':') != std::string::npos) headers.parse(article, kUnlimited);  // a few headers will do
  splitNewsgroups(article.find(':') == std::string::npos ? article : headers[Field::newsgroups], names);
  if (names.empty()) throw BadRequest("give the name of a group, or an article with a Newsgroups header");
  if (names.size() > relay.options.limits.groupsPerArticle)
    throw BadRequest("that names too many groups (max-groups-per-article)");

  PolicyTest test;
  const bool moderated = describeGroups(relay, names, test);
  const Match match = ngmatch(sys.accepted, names);
  test.wanted = match.yes;
  test.reason = sys.acceptedLine == 0 ? "sys has no ME entry, so everything is accepted" : describe(match, names);
  test.sites = decisions(
      sys, names, {headers[Field::path], headers[Field::distribution], "", moderated, article.size(), names.size()});
  return test;
}

RoutingMap mapRouting(Relay& relay, std::string_view under, size_t limit) {
  const std::scoped_lock steady(relay.policyChange);
  RoutingMap map;
  std::vector<uint32_t> ids;
  relay.store.view([&](Store::Access& catalog) {
    const std::vector<Feed>& feeds = catalog->feeds.all();
    for (uint32_t id = 0; id < feeds.size(); ++id) {
      if (feeds[id].inSys) ids.push_back(id);
    }
    sortAsInSys(relay.policy, ids);
    for (const uint32_t id : ids) map.sites.push_back(feeds[id].name);
    return true;
  });

  NameMap names;
  forEachActiveGroup(relay, [&](uint32_t /*id*/, std::string_view group) {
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
  forEachActiveGroup(relay, [&](uint32_t id, std::string_view group) {
    const auto number = shown.find(hierarchyOf(group, under));
    if (!number) return;
    const ConstBits sites = relay.policy.router->sitesOf(id);
    for (size_t i = 0; i < ids.size(); ++i) map.rows[*number].fed[i] += testBit(sites, ids[i]) ? 1 : 0;
  });
  return map;
}

}  // namespace tidings
