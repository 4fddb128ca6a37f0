#include "policy/moderators.h"

#include <algorithm>
#include <optional>

#include "article/post_syntax.h"

namespace tidings {
namespace {

constexpr size_t kMostModeratorPatterns = 10'000;
constexpr size_t kLongestModeratorPattern = 500;
constexpr size_t kLongestAddress = 254;  // RFC 5321 section 4.5.3.1.3

std::string withCommas(const std::vector<std::string>& patterns) {
  std::string list;
  for (const std::string& pattern : patterns) list.append(list.empty() ? "" : ",").append(pattern);
  return list;
}

// Empty unless the result is one plain address. Some relays route by a % or ! in it, so a name may bring neither.
std::string addressFrom(std::string_view form, std::string_view group) {
  const auto isPlain = [](char c) { return isLetter(c) || isDigit(c) || std::string_view("+-_.").find(c) < 4; };
  std::string address;
  while (!form.empty()) {
    const std::string_view piece = form.substr(0, form.front() == '%' ? 2 : 1);
    form.remove_prefix(piece.size());
    if (piece != "%s") {
      address += piece.front();
    } else if (std::ranges::all_of(group, isPlain)) {
      std::ranges::replace_copy(group, std::back_inserter(address), '.', '-');
    } else {
      return {};
    }
  }
  return address.size() <= kLongestAddress && isLeftAtRight(address) ? address : "";
}

std::string flawInAddress(std::string_view form) {
  if (form.empty()) return "an address must follow the colon, or the word local";
  size_t names = 0;
  for (size_t at = form.find('%'); at != std::string_view::npos; at = form.find('%', at + 2)) {
    const std::string_view pair = form.substr(at, 2);
    if (pair != "%s" && pair != "%%") return "write %s for the group's name, and %% for a percent sign";
    if (pair == "%s" && ++names > 1) return "an address may have %s only once";
  }
  if (!addressFrom(form, "a.group").empty()) return {};
  if (form.find(" #") != std::string_view::npos || form.find("\t#") != std::string_view::npos)
    return "a comment needs a line of its own";
  return quoted(form) + " is not one plain address, such as %s@moderators.example.org, nor the word local";
}

std::string flawInModeratorPattern(std::string_view pattern, bool first) {
  if (first && pattern.starts_with('!')) return "the first pattern cannot be an exception; put *, before it";
  if (pattern.starts_with('!')) pattern.remove_prefix(1);
  if (pattern.empty()) return "a pattern is missing here; * fits every group";
  if (pattern.size() > kLongestModeratorPattern) return "a pattern may have 500 bytes at most";
  if (pattern.find_first_of("[]\\") != std::string_view::npos)
    return "a pattern here has only * and ?; list the choices with commas between";
  if (std::ranges::any_of(pattern, [](char c) { return static_cast<uint8_t>(c) <= ' ' || c == '!' || c == '@'; }))
    return quoted(pattern) + " is no pattern; put a comma between two, and ! only at the start of one";
  return {};
}

std::optional<std::vector<std::string>> readModeratorPatterns(std::string_view list, Diagnostics& diagnostics) {
  std::vector<std::string> patterns;
  do {
    const std::string_view place = list;
    const std::string_view pattern = trim(takeUntil(list, ','));
    if (std::string flaw = flawInModeratorPattern(pattern, patterns.empty()); !flaw.empty()) {
      diagnostics.error(pattern.empty() ? place : pattern, std::move(flaw));
      return std::nullopt;
    }
    if (pattern == "all" || pattern.ends_with(".all"))
      diagnostics.warn(pattern, "all is an ordinary word in this file; write * to fit any name");
    patterns.emplace_back(pattern);
  } while (!list.empty() && patterns.size() <= kMostModeratorPatterns);
  return patterns;
}

std::optional<std::string_view> readModeratorAddress(std::string_view fromColon, Diagnostics& diagnostics) {
  const std::string_view address = trim(fromColon.substr(1));
  if (equalsIgnoringCase(address, kLocalModerators)) return kLocalModerators;
  std::string flaw = flawInAddress(address);
  if (flaw.empty()) return address;
  diagnostics.error(address.empty() ? fromColon : address, std::move(flaw));
  return std::nullopt;
}

bool fitsAny(std::string_view pattern, const std::vector<std::string>& groups) {
  const Glob glob(pattern.substr(pattern.starts_with('!') ? 1 : 0), false);
  return std::ranges::any_of(groups, [&glob](const std::string& group) { return glob.matches(group); });
}

}  // namespace

Moderators::Moderators(std::string_view text, PrivateHierarchies closed, Diagnostics& diagnostics)
    : closed_(std::move(closed)) {
  read(text, diagnostics);
}

Moderators::Moderators(std::string_view text, PrivateHierarchies closed) : closed_(std::move(closed)) {
  Diagnostics ignored(text);
  read(text, ignored);
}

void Moderators::read(std::string_view text, Diagnostics& diagnostics) {
  if (!checkIsText(text, diagnostics)) return;
  Lines lines(text);
  size_t number = 0;
  size_t count = 0;
  size_t catchAll = 0;
  for (std::string_view line; lines.next(line);) {
    ++number;
    if (isCommentOrBlank(line)) continue;
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos) {
      diagnostics.error(line, "a line is a pattern, a colon and an address, as in comp.*:%s@moderators.example.org");
      continue;
    }
    const auto patterns = readModeratorPatterns(line.substr(0, colon), diagnostics);
    const auto address = readModeratorAddress(line.substr(colon), diagnostics);
    if (!patterns || !address) continue;
    count += patterns->size();
    if (count > kMostModeratorPatterns) {
      diagnostics.error(line, "the file may have 10,000 patterns at most");
      return;
    }
    if (catchAll != 0)
      diagnostics.warn(line, "this line is never used, since line " + std::to_string(catchAll) + " fits every group");
    if (catchAll == 0 && patterns->back() == "*" && (*address == kLocalModerators || closed_.empty()))
      catchAll = number;
    entries_.push_back({number, *patterns, std::string(*address), Wildmat(withCommas(*patterns))});
  }
}

bool Moderators::fits(const Entry& entry, std::string_view group) const {
  if (!entry.wildmat.matches(group)) return false;
  const std::string_view hierarchy = closed_.of(group);
  if (hierarchy.empty() || entry.address == kLocalModerators) return true;
  return std::ranges::any_of(entry.patterns, [&](const std::string& pattern) {
    const bool names =
        pattern.starts_with(hierarchy) && pattern.find_first_of(".*", hierarchy.size()) == hierarchy.size();
    return (names || pattern == hierarchy) && Glob(pattern, false).matches(group);
  });
}

Moderators::Moderator Moderators::of(std::string_view group) const {
  for (const Entry& entry : entries_) {
    if (fits(entry, group))
      return {entry.line, entry.address == kLocalModerators ? entry.address : addressFrom(entry.address, group)};
  }
  return {};
}

// Local moderators have no address, so their line is left out. A group becomes an exception in each line that would
// wrongly seem to be its own.
std::vector<std::string> Moderators::listing(const std::vector<std::string>& groups, bool onlyThose) const {
  std::vector<std::string> lines;
  std::vector<std::pair<std::string, size_t>> unlisted;  // each with its own line
  unlisted.reserve(groups.size());
  for (const std::string& group : groups) unlisted.emplace_back(group, of(group).line);
  for (const Entry& entry : entries_) {
    if (entry.address == kLocalModerators) continue;
    std::erase_if(unlisted, [&entry](const auto& one) { return one.second == entry.line; });
    std::vector<std::string> shown;
    for (const std::string& pattern : entry.patterns) {
      if (shown.empty() && pattern.starts_with('!')) continue;
      if (!onlyThose || pattern == "*" || fitsAny(pattern, groups)) shown.push_back(pattern);
    }
    if (shown.empty()) continue;
    for (const auto& [group, line] : unlisted) {
      if (entry.wildmat.matches(group)) shown.push_back("!" + group);
    }
    lines.push_back(withCommas(shown) + ":" + entry.address);
  }
  return lines;
}

std::vector<Typed> Moderators::typed() const {
  std::vector<Typed> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_)
    all.push_back({entry.line, entry.line, {withCommas(entry.patterns), entry.address}});
  return all;
}

}  // namespace tidings
