// C News's group patterns, matched directly. PatternIndex gives the same answers for many lists at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tidings {

struct Pattern {
  enum class Sign : uint8_t { yes, no, veto };

  std::string text;                // as typed
  std::vector<std::string> words;  // with `*` spelt `all`
  Sign sign = Sign::yes;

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

Pattern parsePattern(std::string_view text);
PatternProblem checkPattern(const Pattern& pattern);

struct Match {
  bool yes = false;
  const Pattern* pattern = nullptr;  // the one that decided; null if none covers any name
  std::string_view name;             // the one it decided for
};

// One matching name is enough, unless a veto decides for any of them.
Match ngmatch(const Patterns& patterns, std::span<const std::string_view> names);

}  // namespace tidings
