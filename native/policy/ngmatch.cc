#include "policy/ngmatch.h"

#include <algorithm>

#include "article/ascii.h"
#include "system/errors.h"

namespace tidings {
namespace {

size_t weightOf(const Pattern& pattern) {
  const auto wild = static_cast<size_t>(std::ranges::count(pattern.words, "all"));
  return pattern.globs.empty() ? (20 * pattern.words.size()) - wild : pattern.words.size() - wild;
}

// Removes and returns the first item of a list in a control rule; empty at the end.
std::string_view takeRuleItem(std::string_view& list) {
  constexpr std::string_view kSeparators = " ,|";
  list.remove_prefix(std::min(list.find_first_not_of(kSeparators), list.size()));
  const std::string_view item = list.substr(0, list.find_first_of(kSeparators));
  list.remove_prefix(item.size());
  return item;
}

// Gives a pattern that has its text and its sign, and no words yet.
Pattern takeSign(std::string_view& text) {
  Pattern pattern{.text = std::string(text), .words = {}, .globs = {}};
  if (text.starts_with('!')) pattern.sign = Pattern::Sign::no;
  if (text.starts_with('@')) pattern.sign = Pattern::Sign::veto;
  if (pattern.sign != Pattern::Sign::yes) text.remove_prefix(1);
  return pattern;
}

const Pattern* decider(const Patterns& patterns, std::string_view name) {
  const Pattern* best = nullptr;
  for (const Pattern& pattern : patterns) {
    if (pattern.covers(name) && (best == nullptr || !best->outranks(pattern))) best = &pattern;
  }
  return best;
}

}  // namespace

bool Pattern::covers(std::string_view name) const {
  if (wildmatPlace != 0) return globs.empty() ? name == words[0] : name.starts_with(words[0]) && globs[0].matches(name);
  if (!globs.empty() && text.find_first_of("*?") != std::string::npos)
    return std::ranges::any_of(globs, [name](const Glob& glob) { return glob.matches(name); });
  return std::ranges::all_of(words, [&name](const std::string& word) {
    if (name.empty()) return false;
    return takeUntil(name, '.') == word || word == "all";
  });
}

bool Pattern::outranks(const Pattern& other) const {
  if (wildmatPlace != 0) return wildmatPlace > other.wildmatPlace;
  const size_t mine = weightOf(*this);
  const size_t theirs = weightOf(other);
  if (mine != theirs) return mine > theirs;
  if (!globs.empty()) return sign != Sign::yes && other.sign == Sign::yes;
  for (size_t i = 0; i < std::min(words.size(), other.words.size()); ++i) {
    if ((words[i] == "all") != (other.words[i] == "all")) return words[i] == "all";
  }
  return false;
}

bool takeWildmatMark(std::string_view& list) {
  std::string_view rest = list;
  if (takeWord(rest) != "wildmat" || trim(rest).empty() || trim(rest).starts_with(',')) return false;
  list = trim(rest);
  return true;
}

std::string_view takeWildmatItem(std::string_view& list) {
  size_t end = 0;
  for (; end < list.size() && list[end] != ','; ++end) {
    if (list[end] == '\\') {
      ++end;
    } else if (list[end] == '[') {
      end = std::min(list.find(']', end + (list.substr(end).starts_with("[^") ? 3 : 2)), list.size());
    }
  }
  const std::string_view item = list.substr(0, end);
  list.remove_prefix(std::min(end + 1, list.size()));
  return trim(item);
}

Pattern parseWildmatPattern(std::string_view text, uint32_t place) {
  Pattern pattern = takeSign(text);
  if (std::ranges::any_of(text, isSpace)) throw BadRequest("it holds a blank; separate patterns with commas");
  if (const size_t open = text.rfind('['); open != std::string_view::npos && !text.substr(0, open).ends_with('\\') &&
                                           text.find(']', open) == std::string_view::npos)
    throw BadRequest("its [ is never closed");
  pattern.wildmatPlace = place;
  pattern.words.emplace_back(text.substr(0, text.find_first_of("*?[\\")));
  if (pattern.words[0] != text) pattern.globs.emplace_back(text, false, Dialect::search);
  return pattern;
}

Pattern parsePattern(std::string_view text, Dialect dialect) {
  Pattern pattern = takeSign(text);
  for (bool more = true; more;) {
    more = text.find('.') != std::string_view::npos;
    const std::string_view word = takeUntil(text, '.');
    pattern.words.emplace_back(word == "*" ? "all" : word);
  }
  if (dialect == Dialect::controlRule) {
    std::string dotted;
    for (const std::string& word : pattern.words) dotted += (word == "all" ? "*" : word) + ".";
    pattern.globs.emplace_back(dotted.substr(0, dotted.size() - 1), false, dialect);
    pattern.globs.emplace_back(dotted + "*", false, dialect);
  }
  return pattern;
}

Patterns parseRulePatterns(std::string_view list) {
  Patterns patterns;
  for (auto item = takeRuleItem(list); !item.empty(); item = takeRuleItem(list))
    patterns.push_back(parsePattern(item, Dialect::controlRule));
  return patterns;
}

PatternProblem checkPattern(const Pattern& pattern) {
  const std::string name = quoted(pattern.text);
  if (std::ranges::any_of(pattern.text, isSpace)) {
    return {"the pattern " + name + " holds a blank; separate patterns with commas", true};
  }
  for (const std::string& word : pattern.words) {
    if (word.find_first_of("*?[") != std::string::npos) {
      std::string plain = pattern.text;
      std::erase_if(plain, [](char c) { return c == '*' || c == '?'; });
      const std::string example = word.find_first_of("?[") == std::string::npos ? quoted(plain) : "\"comp.lang\"";
      return {"in " + name + ", a wildcard stands for part of a word; write whole words, as in " + example +
                  ", which covers every group beneath it, and \"all\" for any one word. For INN's patterns, start the "
                  "list with the word wildmat",
              true};
    }
  }
  for (const std::string& word : pattern.words) {
    if (word.empty() || word.front() == '!' || word.front() == '@') {
      return {"the pattern " + name + " matches no real group; look for a stray dot, \"!\" or \"@\"", false};
    }
  }
  return {};
}

Match ngmatch(const Patterns& patterns, std::span<const std::string_view> names) {
  Match match;
  for (const std::string_view name : names) {
    const Pattern* pattern = decider(patterns, name);
    if (pattern == nullptr) continue;
    if (pattern->sign == Pattern::Sign::veto) return {false, pattern, name};
    const bool yes = pattern->sign == Pattern::Sign::yes;
    if (match.pattern == nullptr || (yes && !match.yes)) match = {yes, pattern, name};
  }
  return match;
}

std::vector<int> firstCovering(std::span<const std::string> lists, std::span<const std::string_view> names) {
  std::vector<int> places(names.size(), -1);
  for (size_t place = 0; place < lists.size() && std::ranges::count(places, -1) > 0; ++place) {
    const Patterns patterns = parseRulePatterns(lists[place]);
    for (size_t i = 0; i < names.size(); ++i) {
      if (places[i] < 0 && ngmatch(patterns, names.subspan(i, 1)).yes) places[i] = static_cast<int>(place);
    }
  }
  return places;
}

bool fitsSenders(std::string_view list, std::string_view address) {
  for (auto item = takeRuleItem(list); !item.empty(); item = takeRuleItem(list)) {
    if (Glob(item, false, Dialect::controlRule).matches(address)) return true;
  }
  return false;
}

}  // namespace tidings
