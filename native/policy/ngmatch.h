// C News's group patterns, matched directly. PatternIndex gives the same answers for many lists at once.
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
  std::vector<Glob> globs;  // only in a control rule: for the group itself, and for those beneath it

  [[nodiscard]] bool covers(std::string_view name) const;
  // Whether this decides rather than `other` when both cover a name. Among equals, neither does.
  [[nodiscard]] bool outranks(const Pattern& other) const;
};

using Patterns = std::vector<Pattern>;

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
