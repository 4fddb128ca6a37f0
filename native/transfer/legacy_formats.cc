#include "transfer/legacy_formats.h"

#include <algorithm>

#include "article/ascii.h"
#include "article/date.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

std::string withoutCrlfOrDots(std::string_view text) {
  const bool wire = text.ends_with("\r\n.\r\n");
  if (wire) text.remove_suffix(3);
  std::string out;
  while (!text.empty()) {
    const size_t end = text.find("\r\n");
    const std::string_view line = text.substr(0, end);
    out += line.substr(wire && line.starts_with('.') ? 1 : 0);
    if (end == std::string_view::npos) break;
    out += '\n';
    text.remove_prefix(end + 2);
  }
  return out;
}

// Five lines: A and the ID, the groups, the path, the date and the title.
bool convertANews(std::string& text) {
  std::string_view rest = text;
  std::array<std::string_view, 5> lines;
  for (std::string_view& line : lines) line = trim(takeUntil(rest, '\n'));
  if (!lines[0].starts_with('A') || lines[0].size() < 2 || lines[0].find_first_of(": \t") != std::string_view::npos ||
      !parseDate(lines[3]))
    return false;
  text = "Article-I.D.: " + std::string(lines[0].substr(1)) + "\nNewsgroups: " + std::string(lines[1]) +
         "\nPath: " + std::string(lines[2]) + "\nPosted: " + std::string(lines[3]) +
         "\nTitle: " + std::string(lines[4]) + "\n\n" + std::string(rest);
  return true;
}

// The place of the first header with that name, in any case.
size_t headerAt(std::string_view article, std::string_view name) {
  for (std::string_view rest = article; !rest.empty() && rest.front() != '\n';) {
    const size_t at = article.size() - rest.size();
    const std::string_view line = takeUntil(rest, '\n');
    if (line.size() > name.size() && line[name.size()] == ':' && equalsIgnoringCase(line.substr(0, name.size()), name))
      return at;
  }
  return std::string_view::npos;
}

// Its first line only; empty if there is none.
std::string headerIn(std::string_view article, std::string_view name) {
  const size_t at = headerAt(article, name);
  if (at == std::string_view::npos) return {};
  article.remove_prefix(at + name.size() + 1);
  return std::string(trim(takeUntil(article, '\n')));
}

bool isIdByte(char c) { return c > ' ' && c < 127 && c != '<' && c != '>'; }

std::string idFrom(std::string_view given, std::string_view article) {
  if (given.starts_with('<') && given.ends_with('>')) given = given.substr(1, given.size() - 2);
  if (given.empty() || given.size() > 200 || !std::ranges::all_of(given, isIdByte)) {
    const Hash128 hash = siphash({}, article);
    return "<" + std::to_string(hash.high) + "." + std::to_string(hash.low) + "@import.invalid>";
  }
  const std::string id(given);
  if (const size_t at = id.find('@'); at != std::string::npos && at > 0 && !id.ends_with('@')) return "<" + id + ">";
  const size_t dot = id.rfind('.');
  if (dot != std::string::npos && dot > 0 && parseNumber(id.substr(dot + 1)))
    return "<" + id.substr(dot + 1) + "@" + id.substr(0, dot) + ".UUCP>";
  return "<" + id + "@import.invalid>";
}

// site!user is user@site.UUCP.
std::string addressFrom(const std::string& path) {
  const size_t last = path.rfind('!');
  if (last == std::string::npos || last == 0) return path.empty() ? "unknown@import.invalid" : path;
  const size_t site = path.rfind('!', last - 1) + 1;
  return path.substr(last + 1) + "@" + path.substr(site, last - site) + ".UUCP";
}

std::string otherDateIn(std::string_view article) {
  for (const char* name : {"Posted", "NNTP-Posting-Date", "X-Google-ArrivalTime", "Date-Received", "Received"}) {
    if (std::string date = headerIn(article, name); parseDate(date)) return date;
  }
  return {};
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

bool tidyArticle(std::string& text) {
  text.erase(0, text.find_first_not_of("\r\n", text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  if (const size_t end = text.find('\n'); end != std::string::npos && text[end - 1] == '\r')
    text = withoutCrlfOrDots(text);
  if (!startsWithHeader(text) && !convertANews(text)) {
    text.erase(0, text.find_first_not_of('\n', text.find('\n')));
    if (!startsWithHeader(text)) return false;
  }
  return headerAt(text, "Newsgroups") != std::string::npos || headerAt(text, "Message-ID") != std::string::npos;
}

bool supplyHeaders(std::string& text) {
  std::string added;
  // An unusable header keeps its place under another name.
  const auto supply = [&](const std::string& name, const std::string& value) {
    if (const size_t at = headerAt(text, name); at != std::string::npos) text.insert(at, "X-Original-");
    added += name + ": " + value + "\n";
  };
  const std::string id = headerIn(text, "Message-ID");
  const std::string usable = idFrom(id.empty() ? headerIn(text, "Article-I.D.") : id, text);
  const std::string from = headerIn(text, "From");
  const std::string path = headerIn(text, "Path");
  if (path.empty())
    supply("Path", from.find('!') == std::string::npos ? "not-for-mail" : from.substr(0, from.find_first_of(" \t")));
  if (from.empty()) supply("From", addressFrom(path));
  if (headerAt(text, "Subject") == std::string::npos) supply("Subject", headerIn(text, "Title"));
  if (usable != id) supply("Message-ID", usable);
  if (const std::string date = otherDateIn(text); !date.empty() && !parseDate(headerIn(text, "Date")))
    supply("Date", date);
  text.insert(0, added);
  return !added.empty();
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
