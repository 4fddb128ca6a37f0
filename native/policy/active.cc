#include "policy/active.h"

#include <algorithm>

namespace tidings {
namespace {

// The lines of a list of groups, which may be a saved NNTP reply with a status line and a final dot.
class ListLines {
 public:
  explicit ListLines(std::string_view text) : lines_(text) {}

  bool next(std::string_view& line) {
    while (lines_.next(line)) {
      if (isCommentOrBlank(line)) return true;
      if (line != "." && (started_ || !isStatusLine(line))) {
        started_ = true;
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::string_view untrimmed() const { return lines_.untrimmed(); }

 private:
  // A greeting or "215 list follows", but not a group named 215.
  static bool isStatusLine(std::string_view line) {
    const std::string_view code = takeWord(line);
    return (code == "215" || code == "200" || code == "201") && !parseNumber(takeWord(line));
  }

  Lines lines_;
  bool started_ = false;
};

bool hasRfc5536Syntax(std::string_view name) {
  const auto allowed = [](char c) { return isLetter(c) || isDigit(c) || c == '+' || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && std::ranges::all_of(name, allowed) && name.front() != '.' && name.back() != '.' &&
         name.find("..") == std::string_view::npos;
}

constexpr size_t kLongestName = 497;  // what fits in an NNTP command, by RFC 3977 section 3.1

bool isFlag(std::string_view word) {
  return word.size() == 1 ? std::string_view("ynmxj").find(word[0]) != std::string_view::npos : word.starts_with('=');
}

std::optional<ActiveGroup> parseLine(std::string_view line, Diagnostics& diagnostics) {
  const auto fail = [&diagnostics](std::string_view place, const std::string& cause) {
    diagnostics.error(place, cause + "; a line is \"name high low flag\", as in \"comp.misc 0 1 y\"");
    return std::nullopt;
  };
  ActiveGroup group{.name = takeWord(line)};
  if (group.name.size() > kLongestName) return fail(group.name, "the name is longer than 497 bytes");
  if (group.name.find(',') != std::string_view::npos)
    return fail(group.name, "the name " + quoted(group.name) + " holds a comma");
  const std::string_view afterName = line;
  std::string_view word = takeWord(line);
  const std::optional<uint64_t> high = parseNumber(word);
  if (word.empty()) return fail(word, "the high mark is missing");
  if (!high || *high > kHighestNumber) return fail(word, "the high mark " + quoted(word) + " is not a 64-bit number");
  group.high = *high;
  word = takeWord(line);
  if (parseNumber(word)) word = takeWord(line);  // the low mark is always computed
  group.marks = trim(afterName.substr(0, afterName.size() - line.size() - word.size()));
  if (!word.empty()) group.flag = word;
  if (!isFlag(group.flag) || group.flag.size() > kLongestName + 1) {
    return fail(word, "the flag " + quoted(word) + " is none of y, n, m, x, j and =other.group");
  }
  if (word = takeWord(line); !word.empty()) return fail(word, quoted(word) + " follows the flag");
  if (std::ranges::any_of(group.name, isControl)) {
    diagnostics.warn(group.name, "the name " + quoted(group.name) + " holds a control character, so it is left out");
    return std::nullopt;
  }
  return group;
}

void checkAliases(const Active& active, Diagnostics& diagnostics) {
  // Each group is walked once; meeting the current walk's own mark means a loop.
  std::vector<uint32_t> walkedBy(active.groups.size(), UINT32_MAX);
  for (uint32_t first = 0; first < active.groups.size(); ++first) {
    for (uint32_t at = first; walkedBy[at] == UINT32_MAX;) {
      walkedBy[at] = first;
      const ActiveGroup& group = active.groups[at];
      if (!group.flag.starts_with('=')) break;
      const std::string_view target = group.flag.substr(1);
      const std::optional<uint32_t> next = active.names.find(target);
      if (!next) {
        if (target == "junk" || target == "control") break;
        diagnostics.warn(group.flag,
                         quoted(target) + " is not listed, so " + quoted(group.name) + " counts as unknown");
        break;
      }
      if (walkedBy[*next] == first) {
        diagnostics.error(group.flag, "this alias leads back to " + quoted(group.name) +
                                          "; give one group in the loop a flag such as y");
      }
      at = *next;
    }
  }
}

}  // namespace

Active parseActive(std::string_view text, const Limits& limits, Diagnostics& diagnostics) {
  Active active;
  if (!checkIsText(text, diagnostics)) return active;
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    if (isCommentOrBlank(line)) continue;
    const std::optional<ActiveGroup> group = parseLine(line, diagnostics);
    if (!group) continue;
    const uint32_t number = active.names.add(group->name);
    if (number < active.groups.size()) {
      diagnostics.warn(line, quoted(group->name) + " is listed again; the highest mark and the last flag count");
      active.groups[number].high = std::max(active.groups[number].high, group->high);
      active.groups[number].flag = group->flag;
      continue;
    }
    if (!hasRfc5536Syntax(group->name)) {
      diagnostics.warn(line, "RFC 5536 does not allow the name " + quoted(group->name) + "; other sites may refuse it");
    }
    if (number == limits.groups) {
      diagnostics.error(line, "there are more than " + std::to_string(limits.groups) + " groups (max-groups)");
      return active;
    }
    active.groups.push_back(*group);
  }
  checkAliases(active, diagnostics);
  return active;
}

bool isOrdinaryGroupName(std::string_view name) {
  if (name.size() > kLongestName || !hasRfc5536Syntax(name) || name == "poster" || name == "junk") return false;
  for (bool first = true; !name.empty(); first = false) {
    const std::string_view word = takeUntil(name, '.');
    if (word == "all" || word == "ctl" || (first && (word == "example" || word == "to" || word == "control"))) {
      return false;
    }
  }
  return true;
}

std::string rewriteActive(std::string_view text, const std::function<void(std::string_view, std::string&)>& current) {
  std::string out;
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    if (isCommentOrBlank(line)) {
      out.append(line).push_back('\n');
    } else {
      current(takeWord(line), out);
    }
  }
  return out;
}

void appendActiveLine(std::string& out, std::string_view name, uint64_t high, uint64_t low, std::string_view flag) {
  out += name;
  for (const uint64_t mark : {high, low}) {
    const std::string digits = std::to_string(mark);
    out.append(" ").append(10 - std::min<size_t>(digits.size(), 10), '0').append(digits);
  }
  out.append(" ").append(flag).push_back('\n');
}

size_t checkNewsgroups(std::string_view text, Diagnostics& diagnostics) {
  if (!checkIsText(text, diagnostics)) return 0;
  NameMap names;
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    if (isCommentOrBlank(line)) continue;
    const std::string_view name = takeWord(line);
    const uint32_t known = names.size();
    if (names.add(name) < known) diagnostics.warn(name, quoted(name) + " is described again; the last line counts");
  }
  return names.size();
}

std::vector<std::string_view> findDescriptions(std::string_view text, const NameMap& groups) {
  std::vector<std::string_view> descriptions(groups.size());
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    if (isCommentOrBlank(line)) continue;
    if (const auto number = groups.find(takeWord(line))) descriptions[*number] = trim(line);
  }
  return descriptions;
}

std::vector<std::string_view> groupNames(std::string_view text) {
  std::vector<std::string_view> names;
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    if (!isCommentOrBlank(line)) names.push_back(takeWord(line));
  }
  return names;
}

std::string replaceGroupLines(std::string_view text, std::string_view edits) {
  const std::string_view firstEnd = text.substr(std::min(text.find_first_of("\r\n"), text.size()), 2);
  const std::string_view end = firstEnd.starts_with('\r') ? firstEnd.substr(0, firstEnd == "\r\n" ? 2 : 1) : "\n";
  NameMap names;
  std::vector<std::string> newLines;
  Lines editLines(edits);
  for (std::string_view line; editLines.next(line);) {
    std::string_view rest = line;
    if (names.add(takeWord(rest)) == newLines.size()) newLines.push_back(rest.empty() ? "" : std::string(line) += end);
  }
  std::string out;
  std::vector<bool> found(names.size());
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    const auto number = names.find(takeWord(line));
    if (!number) continue;
    const auto start = static_cast<size_t>(lines.untrimmed().data() - text.data());
    out.append(text.substr(0, start)).append(newLines[*number]);
    text.remove_prefix(start + lines.untrimmed().size());
    found[*number] = true;
  }
  out += text;
  for (uint32_t number = 0; number < names.size(); ++number) {
    if (found[number] || newLines[number].empty()) continue;
    if (!out.empty() && !out.ends_with('\n') && !out.ends_with('\r')) out += end;
    out += newLines[number];
  }
  return out;
}

std::string addMissingGroups(std::string_view ours, std::string_view theirs) {
  NameMap have;
  for (const std::string_view name : groupNames(ours)) have.add(name);
  std::string out(ours);
  Diagnostics ignored(theirs);
  for (const ActiveGroup& group : parseActive(theirs, {.groups = SIZE_MAX}, ignored).groups) {
    if (!have.find(group.name)) out.append(group.name).append(" 0 1 ").append(group.flag).push_back('\n');
  }
  return out;
}

std::string filterGroups(std::string_view text, const Patterns& patterns) {
  std::string out;
  ListLines lines(text);
  for (std::string_view line; lines.next(line);) {
    std::string_view rest = line;
    const std::array name = {takeWord(rest)};
    if (!isCommentOrBlank(line) && ngmatch(patterns, name).yes) out.append(line).push_back('\n');
  }
  return out;
}

}  // namespace tidings
