#include "policy/explist.h"

#include <algorithm>
#include <array>
#include <optional>

#include "policy/sys.h"

namespace tidings {
namespace {

constexpr size_t kLinesPerPart = 256;

std::string_view takeLastWord(std::string_view& text) {
  const size_t start = text.find_last_of(" \t") + 1;
  const std::string_view word = text.substr(start);
  text = trim(text.substr(0, start));
  return word;
}

std::string_view withoutComment(std::string_view line) {
  return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// Days, perhaps with a fraction.
std::optional<int64_t> parseAge(std::string_view text) {
  if (equalsIgnoringCase(text, "never")) return kNever;
  const std::string_view whole = takeUntil(text, '.');
  const auto days = whole.empty() && !text.empty() ? 0 : parseNumber(whole);
  if (!days || !std::ranges::all_of(text, isDigit)) return std::nullopt;
  int64_t billionths = 0;
  for (size_t i = 0; i < 9; ++i) billionths = (billionths * 10) + (i < text.size() ? text[i] - '0' : 0);
  const auto bounded = static_cast<int64_t>(std::min<uint64_t>(*days, 1'000'000'000));
  return (bounded * kMsPerDay) + (((billionths * kMsPerDay) + 500'000'000) / 1'000'000'000);
}

// In "all x 7 days -" every field is one word out of place, so the number is where the letter should be.
bool hasUnit(std::string_view before, std::string_view moderation) {
  const std::string letter = lowered(takeLastWord(before));
  return isDigit(moderation.front()) && (letter == "m" || letter == "u" || letter == "x");
}

class ExplistReader {
 public:
  ExplistReader(std::string_view text, Diagnostics& diagnostics) : text_(text), diagnostics_(diagnostics) {}

  Explist read() {
    Lines lines(text_);
    for (std::string_view line; lines.next(line);) {
      ++line_;
      if (!isCommentOrBlank(line)) readLine(withoutComment(line), trim(line.substr(withoutComment(line).size())));
    }
    return std::move(explist_);
  }

 private:
  void readLine(std::string_view text, std::string_view comment) {
    std::string_view patterns = text;
    const std::string_view archive = takeLastWord(patterns);
    const std::string_view times = takeLastWord(patterns);
    const std::string_view moderation = takeLastWord(patterns);
    if (patterns.empty() || moderation.ends_with(',') || patterns.ends_with(',')) {
      const bool inn = std::ranges::count(text, ':') > 0;
      diagnostics_.error(text, std::string(inn ? "this looks like INN's expire.ctl" : "a field is missing") +
                                   "; write patterns, m, u or x, days and the archive, as in \"all x 30 -\"");
      return;
    }
    if (hasUnit(patterns, moderation)) {
      diagnostics_.error(moderation, quoted(std::string(moderation) + " " + std::string(times)) +
                                         " is no time; write the number of days alone, such as 7 or 0.5");
      return;
    }
    explist_.typed.push_back({line_, line_, {}});
    for (const std::string_view field : {patterns, moderation, times, archive, comment}) {
      explist_.typed.back().fields.emplace_back(field);
    }
    ExplistLine line;
    line.line = line_;
    line.text = text;
    line.offset = static_cast<size_t>(text.data() - text_.data());
    line.moderation = toLower(moderation.front());
    if (moderation.size() != 1 || std::string_view("mux").find(line.moderation) == std::string_view::npos) {
      diagnostics_.error(moderation, quoted(moderation) + " is not m (moderated), u (unmoderated) or x (either); " +
                                         "a line has four fields, as in \"all x 30 -\"");
      return;
    }
    line.times = readTimes(times);
    readArchive(archive, line);
    if (patterns.starts_with('/')) {
      readSpecial(patterns, line.times);
      return;
    }
    line.patterns = parsePatterns(patterns, diagnostics_, [](std::string_view place) { return place; });
    if (equalsIgnoringCase(times, "never")) {
      diagnostics_.warn(times,
                        "plain never still obeys an article's Expires; to keep everything, write never-never-never");
    }
    explist_.lines.push_back(std::move(line));
  }

  void readSpecial(std::string_view name, const Times& times) {
    if (name == "/bounds/") {
      bounds_ = times;
    } else if (name != "/expired/") {
      diagnostics_.error(name, quoted(name) + " is unknown; the special lines are /expired/ and /bounds/");
    } else if (rememberLine_ != 0) {
      diagnostics_.error(name, "line " + std::to_string(rememberLine_) + " already says how long IDs are remembered");
    } else {
      rememberLine_ = line_;
      explist_.remember = times.usual;
    }
  }

  Times readTimes(std::string_view text) {
    const auto count = static_cast<size_t>(std::ranges::count(text, '-')) + 1;
    std::array<int64_t, 3> ages{};
    std::string_view rest = text;
    for (size_t i = 0; i < count; ++i) {
      const auto age = i < ages.size() ? parseAge(takeUntil(rest, '-')) : std::nullopt;
      if (!age) {
        diagnostics_.error(text, quoted(text) + " is no time; write days or never, as default, default-max or " +
                                     "min-default-max, such as 7, 0.5-30 or 1-7-never");
        return {};
      }
      ages.at(i) = *age;
    }
    if (!std::is_sorted(ages.begin(), ages.begin() + count)) {
      diagnostics_.error(text, "the times " + quoted(text) + " are out of order; write " +
                                   (count == 2 ? "default-max" : "min-default-max") + ", shortest first");
    }
    if (count == 3) return {ages[0], ages[1], ages[2]};
    return {std::min(bounds_.min, ages[0]), ages[0], count == 2 ? ages[1] : std::max(bounds_.max, ages[0])};
  }

  void readArchive(std::string_view text, ExplistLine& line) {
    if (text == "-") return;
    line.archiving = text.starts_with('=') ? ExplistLine::Archiving::flat : ExplistLine::Archiving::byGroup;
    std::string_view path = text.substr(text.starts_with('=') ? 1 : 0);
    if (path == "@") return;
    if (!path.starts_with('/')) {
      diagnostics_.error(text, quoted(text) + " is no archive; write - for none, @ for the archive root, or " +
                                   "/folder or =/folder for one beneath it");
    }
    while (!path.empty()) {
      const std::string_view word = takeUntil(path, '/');
      if (word == "..") diagnostics_.error(word, "an archive is always beneath the archive root; leave out \"..\"");
      if (!word.empty() && word != ".") line.folder.emplace_back(word);
    }
  }

  std::string_view text_;
  Diagnostics& diagnostics_;
  Explist explist_;
  Times bounds_;
  size_t line_ = 0;
  size_t rememberLine_ = 0;
};

}  // namespace

Explist parseExplist(std::string_view text, Diagnostics& diagnostics) {
  if (!checkIsText(text, diagnostics)) return {};
  return ExplistReader(text, diagnostics).read();
}

ExplistIndex::ExplistIndex(const Explist& explist) : explist_(explist) {
  for (size_t first = 0; first < explist.lines.size(); first += kLinesPerPart) {
    std::vector<const Patterns*> lists;
    for (size_t i = first; i < std::min(first + kLinesPerPart, explist.lines.size()); ++i) {
      lists.push_back(&explist.lines[i].patterns);
    }
    parts_.emplace_back(lists);
  }
}

const ExplistLine* ExplistIndex::lineFor(std::string_view group, bool moderated) {
  const ExplistLine* first = nullptr;
  for (size_t part = 0; part < parts_.size() && first == nullptr; ++part) {
    row_.resize(2 * parts_[part].width());
    parts_[part].computeRow(group, row_);
    forEachBit(ConstBits(row_).first(parts_[part].width()), [&](uint32_t bit) {
      const ExplistLine& line = explist_.lines[(part * kLinesPerPart) + bit];
      if (first == nullptr && line.moderation != (moderated ? 'u' : 'm')) first = &line;
    });
  }
  return first;
}

}  // namespace tidings
