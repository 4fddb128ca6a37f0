// The sys file: what this site accepts, and what each neighbour gets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "article/limits.h"
#include "policy/feed_flags.h"
#include "policy/private_hierarchies.h"
#include "policy/text.h"
#include "system/errors.h"

namespace tidings {

struct SysEntry {
  size_t line = 0;
  std::string name;
  std::vector<std::string> aliases;
  Patterns patterns;
  Patterns distributions;  // in lower case, and the patterns again if none were given; with a wildmat, as typed
  FeedFlags flags;

  // Such an entry follows INN's rules throughout: see inn_routing.h.
  [[nodiscard]] bool asInInn() const { return isWildmat(patterns); }
};

struct Sys {
  SysEntry own{.name = "ME",
               .aliases = {},
               .patterns = {parsePattern("all")},
               .distributions = {},
               .flags = {}};  // its line is 0 if the file has none
  std::vector<SysEntry> entries;
  std::vector<Typed> typed;   // name, aliases, patterns, distributions, flags, target; ME too
  PrivateHierarchies closed;  // not from the file: they come with the access rules
};

Sys parseSys(std::string_view text, std::string_view siteName, const Limits& limits, Diagnostics& diagnostics);

// Reads a list of patterns, reporting each problem at `place(pattern)`.
template <typename Place>
Patterns parsePatterns(std::string_view list, Diagnostics& diagnostics, Place place) {
  Patterns patterns;
  for (const bool wildmat = takeWildmatMark(list); wildmat && !list.empty();) {
    const std::string_view text = takeWildmatItem(list);
    try {
      if (!text.empty()) patterns.push_back(parseWildmatPattern(text, static_cast<uint32_t>(patterns.size() + 1)));
    } catch (const BadRequest& error) {
      diagnostics.error(place(text), "the pattern " + quoted(text) + " cannot be read: " + error.what());
    }
  }
  while (!list.empty()) {
    const std::string_view text = trim(takeUntil(list, ','));
    if (text.empty()) continue;
    patterns.push_back(parsePattern(text));
    PatternProblem problem = checkPattern(patterns.back());
    if (problem.fatal) {
      diagnostics.error(place(text), std::move(problem.message));
    } else if (!problem.message.empty()) {
      diagnostics.warn(place(text), std::move(problem.message));
    }
  }
  return patterns;
}

// A list of patterns from a request. Throws BadRequest if it has an error.
inline Patterns requirePatterns(std::string_view list) {
  Diagnostics diagnostics(list);
  Patterns patterns = parsePatterns(list, diagnostics, [](std::string_view place) { return place; });
  if (!diagnostics.errors.empty()) throw BadRequest(diagnostics.errors.front().message);
  return patterns;
}

}  // namespace tidings
