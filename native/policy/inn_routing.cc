#include "policy/inn_routing.h"

#include <algorithm>

#include "article/headers.h"
#include "article/lists.h"

namespace tidings {
namespace {

bool isCarried(char state) { return state == GroupState::kOrdinary || state == GroupState::kModerated; }

bool namesCarriedGroup(ArticleFacts& facts) {
  const std::string_view states = facts.routing.states;
  return states.empty() || std::ranges::any_of(states, isCarried) ||
         (states.find(GroupState::kUnknown) != std::string_view::npos && facts.isGroupControl());
}

bool isInPath(std::string_view name, ArticleFacts& facts) {
  return std::ranges::any_of(facts.pathEntries(),
                             [name](std::string_view entry) { return equalsIgnoringCase(entry, name); });
}

// The first word that is the same decides. With none, the answer is yes if any word is negated.
bool wantsDistribution(const Patterns& words, std::string_view name) {
  bool negated = false;
  for (const Pattern& word : words) {
    const bool no = word.text.starts_with('!');
    if (std::string_view(word.text).substr(no ? 1 : 0) == name) return !no;
    negated |= no;
  }
  return negated;
}

bool wantsAnyDistribution(const Patterns& words, std::string_view value) {
  if (words.empty() || value.empty()) return true;
  std::vector<std::string_view> names;
  splitNewsgroups(value, names);
  return names.empty() ||
         std::ranges::any_of(names, [&words](std::string_view name) { return wantsDistribution(words, name); });
}

}  // namespace

bool countsFor(const FeedFlags& flags, char state, ArticleFacts& facts) {
  if (state == GroupState::kUnknown) return facts.isGroupControl() || flags.checksFor('j');
  return isCarried(state) && flags.standings.find(state == GroupState::kModerated ? 'u' : 'm') == std::string::npos;
}

bool namesUnknownGroup(ArticleFacts& facts) {
  return facts.routing.states.find(GroupState::kUnknown) != std::string_view::npos && !facts.isGroupControl();
}

std::string_view catchAllOf(ArticleFacts& facts) { return namesCarriedGroup(facts) ? facts.routing.catchAll : "junk"; }

bool getsByCatchAll(const SysEntry& entry, const PrivateHierarchies& closed, ArticleFacts& facts) {
  if (!countsFor(entry.flags, GroupState::kOrdinary, facts)) return false;
  if (closed.empty()) return true;
  std::vector<std::string_view> names;
  splitNewsgroups(findHeader(facts.routing.article, "Newsgroups"), names);
  return std::ranges::none_of(names, [&](std::string_view name) { return closed.closedTo(entry.patterns, name); });
}

std::optional<Decision> objectionOfInnEntry(const SysEntry& entry, ArticleFacts& facts) {
  const auto seen = [](const std::string& name) {
    return Decision{false, "path", name, name + " is in its Path, and so has it already"};
  };
  if (!entry.flags.checksFor('p') && isInPath(entry.name, facts)) return seen(entry.name);
  for (const std::string& alias : entry.aliases) {
    if (isInPath(alias, facts)) return seen(alias);
  }
  if (wantsAnyDistribution(entry.distributions, facts.routing.distribution)) return std::nullopt;
  return Decision{false, "distribution", "",
                  "its distribution " + quoted(facts.routing.distribution) + " is not wanted"};
}

std::string refusalByInnMe(const SysEntry& own, ArticleFacts& facts) {
  for (const std::string& name : own.aliases) {
    if (isInPath(name, facts)) return name + " is excluded, and is in its Path";
  }
  if (!wantsAnyDistribution(own.distributions, facts.routing.distribution))
    return "its distribution " + quoted(facts.routing.distribution) + " is not wanted";
  if (own.flags.checksFor('e') && namesUnknownGroup(facts))
    return "the flag Ae wants all of its groups to be in active";
  if (namesCarriedGroup(facts) || (own.flags.checksFor('j') && namesUnknownGroup(facts))) return {};
  return "an article needs a group that is in active, unless that line has the flag Aj";
}

}  // namespace tidings
