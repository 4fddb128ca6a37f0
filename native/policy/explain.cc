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
  uint64_t hops = 0;
  std::string seen;
  forEachHop(routing.path, [&](std::string_view hop) {
    ++hops;
    if (seen.empty() && isNamed(entry, hop)) seen = hop;
  });
  if (!seen.empty()) return {false, "path", seen, seen + " is in its Path, and so has it already"};
  if (isNamed(entry, routing.peer)) return {false, "peer", entry.name, entry.name + " delivered it"};

  const Match wanted = ngmatch(entry.patterns, groups);
  if (!wanted.yes) return {false, "groups", ruleOf(wanted), describe(wanted, groups)};
  if (!closed.gives(entry.patterns, groups)) {
    const std::string hierarchy(closed.of(wanted.name));
    return {false, "private", hierarchy, hierarchy + " is private, and this entry does not name it"};
  }

  const std::string distribution = lowered(routing.distribution);
  std::vector<std::string_view> regions;
  forEachDistribution(distribution, [&regions](std::string_view name) { regions.push_back(name); });
  if (const Match match = ngmatch(entry.distributions, regions); !match.yes) {
    return {false, "distribution", ruleOf(match), "as to its distribution, " + describe(match, regions)};
  }

  if (entry.moderatedOnly && !routing.moderated) return {false, "flags", "m", "none of its groups is moderated"};
  if (entry.unmoderatedOnly && routing.moderated) return {false, "flags", "u", "one of its groups is moderated"};
  if (entry.maxHops && hops > *entry.maxHops) {
    const std::string most = std::to_string(*entry.maxHops);
    return {false, "flags", "L" + most, "its Path has " + std::to_string(hops) + " hops, more than " + most};
  }
  if (entry.maxBytes && routing.bytes > *entry.maxBytes) {
    const std::string most = std::to_string(*entry.maxBytes);
    return {false, "flags", "<" + most, "it is " + std::to_string(routing.bytes) + " bytes, more than " + most};
  }
  if (entry.maxGroups && routing.groups > *entry.maxGroups) {
    const std::string most = std::to_string(*entry.maxGroups);
    return {false, "flags", "G" + most, "it names " + std::to_string(routing.groups) + " groups, more than " + most};
  }
  return {true, "groups", ruleOf(wanted), describe(wanted, groups)};
}

}  // namespace tidings
