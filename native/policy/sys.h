// The sys file: what this site accepts, and what each neighbour gets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "article/limits.h"
#include "policy/private_hierarchies.h"
#include "policy/text.h"
#include "system/errors.h"

namespace tidings {

struct SysEntry {
  size_t line = 0;
  std::string name;
  std::vector<std::string> aliases;
  Patterns patterns;
  Patterns distributions;  // in lower case; the patterns again if none were given
  bool moderatedOnly = false;
  bool unmoderatedOnly = false;
  std::optional<uint64_t> maxHops;
  std::optional<uint64_t> maxBytes;   // of the article as it is sent
  std::optional<uint64_t> maxGroups;  // that it names
};

struct Sys {
  Patterns accepted{parsePattern("all")};
  size_t acceptedLine = 0;  // 0 if there is no ME entry
  std::vector<SysEntry> entries;
  std::vector<Typed> typed;   // name, aliases, patterns, distributions, flags, target; ME too
  PrivateHierarchies closed;  // not from the file: they come with the access rules
};

Sys parseSys(std::string_view text, std::string_view siteName, const Limits& limits, Diagnostics& diagnostics);

// Reads a list of patterns, reporting each problem at `place(pattern)`.
template <typename Place>
Patterns parsePatterns(std::string_view list, Diagnostics& diagnostics, Place place) {
  Patterns patterns;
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
