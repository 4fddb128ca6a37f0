#include "policy/explain.h"

#include <algorithm>

#include "article/lists.h"

namespace tidings {
namespace {

bool isNamed(const SysEntry& entry, std::string_view name) {
  const auto same = [name](const std::string& other) { return equalsIgnoringCase(name, other); };
  return same(entry.name) || std::ranges::any_of(entry.aliases, same);
}

std::string ruleOf(const Match& match) { return match.pattern == nullptr ? "" : match.pattern->text; }

Decision decideByGroups(const SysEntry& entry, std::span<const std::string_view> groups,
                        const PrivateHierarchies& closed) {
  const Match wanted = ngmatch(entry.patterns, groups);
  if (!wanted.yes || closed.gives(entry.patterns, groups))
    return {wanted.yes, "groups", ruleOf(wanted), describe(wanted, groups)};
  const std::string hierarchy(closed.of(wanted.name));
  return {false, "private", hierarchy, hierarchy + " is private, and this entry does not name it"};
}

Decision decideAsInInn(const SysEntry& entry, std::span<const std::string_view> groups,
                       const PrivateHierarchies& closed, ArticleFacts& facts) {
  const Match ofAll = ngmatch(entry.patterns, groups);
  if (ofAll.pattern != nullptr && ofAll.pattern->sign == Pattern::Sign::veto)
    return decideByGroups(entry, groups, closed);
  if (entry.flags.checksFor('e') && namesUnknownGroup(facts))
    return {false, "flags", "Ae", "not all of its groups are in active"};
  const std::array<std::string_view, 1> catchAll = {catchAllOf(facts)};
  if (!catchAll[0].empty() && closed.gives(entry.patterns, catchAll) && getsByCatchAll(entry, closed, facts))
    return decideByGroups(entry, catchAll, closed);
  if (!ofAll.yes) return decideByGroups(entry, groups, closed);
  std::vector<std::string_view> counting;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (countsFor(entry.flags, facts.routing.stateOf(i), facts)) counting.push_back(groups[i]);
  }
  if (ngmatch(entry.patterns, counting).yes) return decideByGroups(entry, counting, closed);
  const char state = facts.routing.stateOf(static_cast<size_t>(std::ranges::find(groups, ofAll.name) - groups.begin()));
  const std::string name(ofAll.name);
  if (state == GroupState::kUnknown) return {false, "groups", ruleOf(ofAll), name + " matches, but is not in active"};
  if (state == GroupState::kExcluded)
    return {false, "groups", ruleOf(ofAll), name + " matches, but is excluded in active or for its sender"};
  return {false, "flags", "N" + entry.flags.standings,
          name + (state == GroupState::kModerated ? " is" : " is not") + " moderated"};
}

std::optional<Decision> objectionToDistribution(const SysEntry& entry, const Routing& routing) {
  const std::string distribution = lowered(routing.distribution);
  std::vector<std::string_view> regions;
  forEachDistribution(distribution, [&regions](std::string_view name) { regions.push_back(name); });
  const Match match = ngmatch(entry.distributions, regions);
  if (match.yes) return std::nullopt;
  return Decision{false, "distribution", ruleOf(match), "as to its distribution, " + describe(match, regions)};
}

}  // namespace

std::string describe(const Match& match, std::span<const std::string_view> names) {
  if (match.pattern == nullptr) {
    const std::string others = names.size() > 1 ? " or the " + std::to_string(names.size() - 1) + " more listed" : "";
    return "no pattern covers " + std::string(names.front()) + others;
  }
  const char* verb = match.pattern->sign == Pattern::Sign::veto ? " vetoes " : " excludes ";
  return quoted(match.pattern->text) + (match.yes ? " matches " : verb) + std::string(match.name);
}

Decision explain(const SysEntry& entry, std::span<const std::string_view> groups, const Routing& routing,
                 const PrivateHierarchies& closed) {
  ArticleFacts facts(routing);
  std::string seen;
  forEachHop(entry.asInInn() ? "" : routing.path, [&](std::string_view hop) {
    if (seen.empty() && isNamed(entry, hop)) seen = hop;
  });
  if (!seen.empty()) return {false, "path", seen, seen + " is in its Path, and so has it already"};
  if (isNamed(entry, routing.peer)) return {false, "peer", entry.name, entry.name + " delivered it"};

  Decision byGroups =
      entry.asInInn() ? decideAsInInn(entry, groups, closed, facts) : decideByGroups(entry, groups, closed);
  if (!byGroups.queued) return byGroups;
  auto objection = entry.asInInn() ? objectionOfInnEntry(entry, facts) : objectionToDistribution(entry, routing);
  if (!objection) objection = objectionOfFlags(entry.flags, entry.asInInn(), facts);
  return objection.value_or(byGroups);
}

}  // namespace tidings
