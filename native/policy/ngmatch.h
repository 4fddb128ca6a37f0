// C News's group patterns, and INN's wildmats, matched directly. PatternIndex gives the same answers for many lists at
// once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/glob.h"

namespace tidings {

struct Pattern {
  enum class Sign : uint8_t { yes, no, veto };

  std::string text;                // as typed
  std::vector<std::string> words;  // with `*` spelt `all`
  Sign sign = Sign::yes;
  std::vector<Glob> globs;    // of a wildmat; or of a control rule: for the group itself, and for those beneath it
  uint32_t wildmatPlace = 0;  // from 1, in a wildmat. There the one word is what comes before any wildcard

  [[nodiscard]] bool covers(std::string_view name) const;
  // Whether this decides rather than `other` when both cover a name. Among equals, neither does.
  [[nodiscard]] bool outranks(const Pattern& other) const;
};

using Patterns = std::vector<Pattern>;

inline bool isWildmat(const Patterns& patterns) { return !patterns.empty() && patterns[0].wildmatPlace != 0; }

// Removes the word that marks a list as a wildmat, if it starts with that.
bool takeWildmatMark(std::string_view& list);
// Removes and returns the first pattern of a wildmat. A comma in brackets or after a backslash is part of it.
std::string_view takeWildmatItem(std::string_view& list);
// It fits whole names, and a later one outranks it. Throws BadRequest if it cannot be read.
Pattern parseWildmatPattern(std::string_view text, uint32_t place);

// What is wrong with a pattern, with a suggestion.
struct PatternProblem {
  std::string message;  // empty if nothing is
  bool fatal = false;
};

// In a control rule, `*` and `?` may stand within a word, and they and `all` match dots too. The pattern with most
// words other than `all` decides, and among equals a negative one. Such a pattern cannot go into a PatternIndex.
Pattern parsePattern(std::string_view text, Dialect dialect = Dialect::standard);
// A control rule has commas, bars or spaces between its patterns.
Patterns parseRulePatterns(std::string_view list);
PatternProblem checkPattern(const Pattern& pattern);

struct Match {
  bool yes = false;
  const Pattern* pattern = nullptr;  // the one that decided; null if none covers any name
  std::string_view name;             // the one it decided for
};

// One matching name is enough, unless a veto decides for any of them.
Match ngmatch(const Patterns& patterns, std::span<const std::string_view> names);

// For each name, the place of the first of these control rules' lists of groups that covers it, or -1.
std::vector<int> firstCovering(std::span<const std::string> lists, std::span<const std::string_view> names);

// Whether the address fits any in a control rule's list of senders.
bool fitsSenders(std::string_view list, std::string_view address);

}  // namespace tidings
