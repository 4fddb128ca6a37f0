#include "transfer/header_block.h"

#include <array>
#include <bit>

#include "article/ascii.h"

namespace tidings {
namespace {

inline bool startsAs(std::string_view line, std::string_view start) {
  if (line.size() < start.size() || line[start.size() - 1] != start.back()) return false;
  return line.starts_with(start) || equalsIgnoringCase(line.substr(0, start.size()), start);
}

}  // namespace

void HeaderBlock::add(std::string_view line) {
  const auto valueOf = [line] { return trim(line.substr(line.find(':') + 1)); };
  const auto note = [this, line](std::string_view start, Name name) {
    names |= startsAs(line, start) ? unsigned{name} : 0U;
  };
  switch (toLower(line[0])) {
    case 'a':
      note("Article-I.D.:", id);
      break;
    case 'c':
      if (!bytes && startsAs(line, "Content-Length:")) bytes = parseNumber(valueOf());
      break;
    case 'd':
      note("Date:", date);
      break;
    case 'f':
      note("From:", from);
      break;
    case 'l':
      if (!lines && startsAs(line, "Lines:")) lines = parseNumber(valueOf());
      break;
    case 'm':
      note("Message-ID:", id);
      break;
    case 'n':
      note("Newsgroups:", newsgroups);
      break;
    case 'p':
      if (!has(path) && startsAs(line, "Path:")) {
        std::string_view value = valueOf();
        names |= path;
        lastHop = std::hash<std::string_view>()(takeUntil(value, '!'));
      }
      note("Posted:", date);
      break;
    case 's':
      note("Subject:", subject);
      break;
    case 't':
      note("Title:", subject);
      break;
    case 'x':
      if (startsAs(line, "X-Google-Thread:")) {
        names |= google;
        keeper = 1;
      } else if (keeper == 0 && startsAs(line, "Xref:")) {
        std::string_view value = valueOf();
        names |= xref;
        keeper = std::hash<std::string_view>()(takeWord(value));
      }
      break;
    default:
      break;
  }
}

int HeaderBlock::required() const { return std::popcount(names & (xref - 1U)); }

bool isUsualFirstHeader(std::string_view line) {
  static constexpr std::array<std::string_view, 11> kNames = {
      "Path:",    "Xref:",     "Newsgroups:",  "From:",          "Date:",    "Message-ID:",
      "Subject:", "Received:", "Return-Path:", "Relay-Version:", "X-Google-"};
  return !line.empty() && std::ranges::any_of(kNames, [line](std::string_view name) { return startsAs(line, name); });
}

bool isTellingHeader(std::string_view line) {
  const auto colonAt = [line](size_t place) { return line.size() > place && line[place] == ':'; };
  return (colonAt(10) && (startsAs(line, "Newsgroups:") || startsAs(line, "Message-ID:"))) ||
         (colonAt(4) && startsAs(line, "Path:"));
}

}  // namespace tidings
