#include "policy/sys.h"

#include <algorithm>
#include <array>

#include "system/name_map.h"

namespace tidings {
namespace {

// An entry's lines joined into one, which remembers where each piece came from.
class Joined {
 public:
  void add(std::string_view piece) {
    pieces_.push_back({text_.size(), piece});
    text_ += piece;
  }

  [[nodiscard]] std::string_view text() const { return text_; }

  // The place in the file of a view into text().
  [[nodiscard]] std::string_view origin(std::string_view part) const {
    const auto offset = static_cast<size_t>(part.data() - text_.data());
    const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset));
    return piece.source.substr(offset - piece.offset);
  }

 private:
  struct Piece {
    size_t offset;
    std::string_view source;
  };
  std::string text_;
  std::vector<Piece> pieces_;
};

class SysReader {
 public:
  SysReader(std::string_view siteName, const Limits& limits, Diagnostics& diagnostics)
      : siteName_(siteName), limits_(limits), diagnostics_(diagnostics) {}

  Sys read(std::string_view text) {
    Lines lines(text);
    std::string_view first = text;
    while (join(lines)) {
      if (sys_.entries.empty()) first = joined_.origin(joined_.text());
      readEntry();
    }
    if (sys_.own.line == 0 && !sys_.entries.empty()) {
      diagnostics_.warn(first, "no entry is named ME or " + std::string(siteName_) +
                                   ", so every group is accepted; if " + quoted(sys_.entries[0].name) +
                                   " is meant to be this site, rename it ME");
    }
    return std::move(sys_);
  }

 private:
  bool join(Lines& lines) {
    joined_ = {};
    bool started = false;
    for (std::string_view line; lines.next(line);) {
      ++line_;
      if (line.starts_with('#') || (line.empty() && !started)) continue;
      if (!started) entryLine_ = line_;
      started = true;
      const bool continued = line.ends_with('\\');
      joined_.add(line.substr(0, line.size() - (continued ? 1 : 0)));
      if (!continued) break;
    }
    return started;
  }

  void error(std::string_view part, std::string message) {
    diagnostics_.error(joined_.origin(part), std::move(message));
  }
  void warn(std::string_view part, std::string message) { diagnostics_.warn(joined_.origin(part), std::move(message)); }

  void readEntry() {
    std::string_view rest = joined_.text();
    const std::string_view names = takeUntil(rest, ':');
    const std::string_view wanted = takeUntil(rest, ':');
    const std::string_view flags = takeUntil(rest, ':');
    noteTyped(names, wanted, flags, rest);
    if (parseNumber(wanted) && flags.find_first_not_of("FfnBUmuLGI<0123456789 \t") != std::string_view::npos) {
      error(names, quoted(std::string(names) + ":" + std::string(wanted)) +
                       " is no site name; leave out the port, and use the name that the site puts in Path");
      return;
    }
    SysEntry entry;
    entry.line = entryLine_;
    readNames(names, entry);
    const bool ours = entry.name == "ME" || equalsIgnoringCase(entry.name, siteName_);
    readPatterns(wanted, entry, ours);
    entry.flags =
        parseFeedFlags(flags, entry.asInInn(), [this](std::string_view place, std::string message, bool fatal) {
          fatal ? error(place, std::move(message)) : warn(place, std::move(message));
        });
    if (!ours) {
      addNeighbour(std::move(entry), names, trim(rest));
    } else if (sys_.own.line != 0) {
      error(names, "line " + std::to_string(sys_.own.line) + " already says what this site accepts; merge the two");
    } else {
      sys_.own = std::move(entry);
    }
  }

  void noteTyped(std::string_view names, std::string_view wanted, std::string_view flags, std::string_view target) {
    const std::string_view name = takeUntil(names, '/');
    const std::string_view patterns = takeUntil(wanted, '/');
    sys_.typed.push_back({entryLine_, line_, {}});
    for (const std::string_view field : {name, names, patterns, wanted, flags, target}) {
      sys_.typed.back().fields.emplace_back(trim(field));
    }
  }

  void addNeighbour(SysEntry entry, std::string_view names, std::string_view target) {
    if (entry.name == "me" || entry.name == "Me") warn(names, "this names a neighbour; write ME for this site");
    if (!target.empty()) {
      warn(target,
           "the target is kept as text and never opened or run; the neighbour pulls its feed, or you run "
           "tidings batch " +
               entry.name + " --exec COMMAND");
    }
    if (sites_.add(lowered(entry.name)) == limits_.sites) {
      error(names, "there are more than " + std::to_string(limits_.sites) + " sites (max-sites)");
    }
    sys_.entries.push_back(std::move(entry));
  }

  void readNames(std::string_view names, SysEntry& entry) {
    const std::string_view name = trim(takeUntil(names, '/'));
    if (name.empty()) error(name, "the entry has no site name; write name:patterns/distributions:flags:");
    entry.name = checkedName(name);
    while (!names.empty()) {
      const std::string_view alias = trim(takeUntil(names, ','));
      if (!alias.empty()) entry.aliases.push_back(checkedName(alias));
    }
  }

  std::string checkedName(std::string_view name) {
    const auto unfit = [](char c) {
      return static_cast<uint8_t>(c) <= 32 || static_cast<uint8_t>(c) > 126 || c == '!' || c == ',';
    };
    if (name.size() > 200 || std::ranges::any_of(name, unfit)) {
      error(name, quoted(name) +
                      " is no site name: use up to 200 printable ASCII characters without blanks, \"!\" or "
                      "\",\"; if this continues the line before, end that line with \\");
    }
    return std::string(name);
  }

  void readPatterns(std::string_view field, SysEntry& entry, bool ours) {
    const auto place = [this](std::string_view part) { return joined_.origin(part); };
    const std::string_view groups = takeUntil(field, '/');
    if (const size_t slash = field.find('/'); slash != std::string_view::npos) {
      error(field.substr(slash), "a second \"/\"; write patterns/distributions, each a list with commas");
    }
    entry.patterns = parsePatterns(groups, diagnostics_, place);
    if (entry.asInInn()) {
      while (!field.empty()) {
        const std::string_view word = trim(takeUntil(field, ','));
        if (!word.empty()) entry.distributions.push_back(parsePattern(word));
      }
      return;
    }
    const Patterns given = parsePatterns(field, diagnostics_, place);
    for (const Pattern& pattern : given.empty() ? entry.patterns : given) {
      entry.distributions.push_back(parsePattern(lowered(pattern.text)));
    }
    warnOfInn(entry, ours, groups, field);
    constexpr std::array<std::string_view, 1> kWorld = {"world"};
    if (entry.patterns.empty()) {
      warn(groups, "the entry has no patterns, so it matches nothing; write all/all for everything");
    } else if (!ours && given.empty() && !ngmatch(entry.distributions, kWorld).yes) {
      warn(groups,
           "with no /distributions, these patterns must match Distribution too, which is \"world\" for most "
           "articles, so " +
               entry.name + " gets next to nothing; write " + quoted(std::string(trim(groups)) + "/all"));
    }
  }

  // What a line from INN's newsfeeds would mean here is seldom what it meant there.
  void warnOfInn(const SysEntry& entry, bool ours, std::string_view groups, std::string_view distributions) {
    const std::string advice = "; for a line from INN's newsfeeds, start its patterns with the word wildmat";
    const auto isPositive = [](const Pattern& pattern) { return pattern.sign == Pattern::Sign::yes; };
    const auto hasStar = [](const Pattern& pattern) { return pattern.text.find('*') != std::string::npos; };
    if (ours && !entry.patterns.empty() && std::ranges::none_of(entry.patterns, isPositive)) {
      warn(groups,
           "these patterns say what this site accepts, and they accept nothing. In INN they would only be the start of "
           "each feed's");
    } else if (entry.patterns.size() > 1 && std::ranges::any_of(entry.patterns, hasStar)) {
      warn(groups,
           "here * is one whole word, a pattern covers all beneath it, and the longest decides, not the last" + advice);
    }
    if (ours && (!entry.aliases.empty() || (!distributions.empty() && trim(distributions) != "all"))) {
      warn(groups, "names and distributions on the ME line have no effect, and refuse nothing" + advice);
    } else if (!ours && !distributions.empty() && std::ranges::none_of(entry.distributions, isPositive)) {
      warn(distributions, "no distribution matches these, so " + entry.name + " gets nothing; write " +
                              quoted("all," + std::string(trim(distributions))));
    }
  }

  std::string_view siteName_;
  const Limits& limits_;
  Diagnostics& diagnostics_;
  Sys sys_;
  Joined joined_;
  NameMap sites_;
  size_t line_ = 0;
  size_t entryLine_ = 0;
};

}  // namespace

Sys parseSys(std::string_view text, std::string_view siteName, const Limits& limits, Diagnostics& diagnostics) {
  if (!checkIsText(text, diagnostics)) return {};
  return SysReader(siteName, limits, diagnostics).read(text);
}

}  // namespace tidings
