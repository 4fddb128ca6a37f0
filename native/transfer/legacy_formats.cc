#include "transfer/legacy_formats.h"

#include <algorithm>

#include "article/ascii.h"
#include "article/date.h"
#include "batch/sniff.h"
#include "transfer/stored_forms.h"

namespace tidings {
namespace {

// Five lines: A and the ID, the groups, the path, the date and the title.
bool convertANews(std::string& text) {
  std::string_view rest = text;
  std::array<std::string_view, 5> lines;
  for (std::string_view& line : lines) line = trim(takeUntil(rest, '\n'));
  if (!isANews(text)) return false;
  text = "Article-I.D.: " + std::string(lines[0].substr(1)) + "\nNewsgroups: " + std::string(lines[1]) +
         "\nPath: " + std::string(lines[2]) + "\nPosted: " + std::string(lines[3]) +
         "\nTitle: " + std::string(lines[4]) + "\n\n" + std::string(rest);
  return true;
}

std::optional<NamedLink> linkIn(std::string path, const std::vector<std::string_view>& groups) {
  const size_t slash = path.rfind('/');
  const std::string name = path.substr(slash + 1);
  const auto number = parseNumber(std::string_view(name).substr(0, name.find('~')));
  if (slash == std::string::npos || !number) return std::nullopt;
  path = "." + path.substr(0, slash);
  std::ranges::replace(path, '/', '.');
  std::string_view best;
  for (const std::string_view group : groups) {
    if (group.size() > best.size() && path.ends_with("." + std::string(group))) best = group;
  }
  return best.empty() ? std::nullopt : std::optional(NamedLink{std::string(best), *number});
}

}  // namespace

bool isANews(std::string_view start) {
  const std::string_view first = trim(takeUntil(start, '\n'));
  if (!first.starts_with('A') || first.size() < 2 || first.find_first_of(": \t") != std::string_view::npos)
    return false;
  takeUntil(start, '\n');
  takeUntil(start, '\n');
  return parseDate(trim(takeUntil(start, '\n'))).has_value();
}

bool tidyArticle(std::string& text) {
  text.erase(0, text.find_first_not_of("\r\n", text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  const size_t end = text.find('\n');
  const bool wire = end != std::string::npos && text[end - 1] == '\r' && text.ends_with("\r\n.\r\n");
  if (wire) text.resize(text.size() - 3);
  undoCrlf(text);
  if (wire) undoDotStuffing(text);
  if (!startsWithHeader(text) && !convertANews(text)) {
    text.erase(0, text.find_first_not_of('\n', text.find('\n')));
    if (!startsWithHeader(text)) return false;
  }
  const auto has = [&text](std::string_view name) { return findHeader(text, name).data() != nullptr; };
  return has("Newsgroups") || has("Message-ID") || (has("From") && (has("Subject") || has("Date")));
}

std::vector<NamedLink> oldLinksOf(const Headers& headers, std::span<const std::string> paths) {
  std::vector<NamedLink> listed;
  std::string_view xref = headers[Field::xref];
  for (takeWord(xref); !trim(xref).empty();) {
    const std::string_view place = takeWord(xref);
    const size_t colon = std::min(place.rfind(':'), place.size() - 1);
    listed.push_back({std::string(place.substr(0, colon)), parseNumber(place.substr(colon + 1)).value_or(0)});
  }
  std::vector<std::string_view> groups = headers.groups();
  std::string_view control = headers[Field::control];
  const std::string controlGroup = "control." + lowered(takeWord(control));
  groups.insert(groups.end(), {"junk", "control", controlGroup});
  for (const NamedLink& link : listed) groups.emplace_back(link.group);

  std::vector<NamedLink> links;
  for (const std::string& path : paths) {
    if (auto link = linkIn(path, groups)) links.push_back(std::move(*link));
  }
  // An Xref that does not agree with the file's own name is some other site's.
  const auto inXref = [&listed](const NamedLink& own) {
    return std::ranges::any_of(
        listed, [&own](const NamedLink& one) { return one.group == own.group && one.number == own.number; });
  };
  if (std::ranges::all_of(links, inXref)) links = std::move(listed);
  std::erase_if(links, [](const NamedLink& link) {
    const auto unfit = [](char c) { return isControl(c) || c == ','; };
    return link.number == 0 || link.number >= kHighestNumber || link.group.empty() || link.group.size() > 497 ||
           link.group.starts_with('#') || std::ranges::any_of(link.group, unfit);
  });
  return links;
}

}  // namespace tidings
