#include "transfer/separators.h"

#include "article/ascii.h"
#include "article/date.h"

namespace tidings {
namespace {

constexpr size_t kLongestSeparator = 400;
constexpr int64_t kStartOf1979 = 283'996'800;

bool hasClockTime(std::string_view line) {
  const size_t colon = line.rfind(':');
  return colon != std::string_view::npos && colon > 0 && colon + 1 < line.size() && isDigit(line[colon - 1]) &&
         isDigit(line[colon + 1]);
}

bool isDigits(std::string_view word) { return !word.empty() && std::ranges::all_of(word, isDigit); }

Separator kindOfFromLine(std::string_view line) {
  std::string_view rest = line;
  if (takeWord(rest) != "From") return Separator::none;
  const std::string_view sender = takeWord(rest);
  if (!trim(rest).empty()) return hasClockTime(rest) || dateInSeparator(line) ? Separator::mail : Separator::none;
  if (isDigits(sender.substr(sender.starts_with('-') ? 1 : 0))) return Separator::number;
  return sender.ends_with(':') ? Separator::none : Separator::bareFrom;
}

// "Article 31 of rec.gardens:", "Article: 31 of rec.gardens", and rn's "Article 31 (2 more) in rec.gardens:".
bool isReaderLine(std::string_view line) {
  const std::string_view first = takeWord(line);
  std::string_view number = takeWord(line);
  if (number.starts_with('#')) number.remove_prefix(1);
  if (number.ends_with(':')) number.remove_suffix(1);
  if ((first != "Article" && first != "Article:") || !isDigits(number)) return false;
  if (trim(line).starts_with('(')) takeUntil(line, ')');
  const std::string_view word = takeWord(line);
  takeWord(line);
  return (word.empty() ? first == "Article" : word == "of" || word == "in") &&
         (trim(line).empty() || trim(line).starts_with('('));
}

}  // namespace

Separator separatorOf(std::string_view line) {
  if (line.empty() || line.size() > kLongestSeparator) return Separator::none;
  // Where files were joined, one's final Ctrl-Z or the next one's byte order mark comes before its first From line.
  for (const std::string_view mark : {"\x1A", "\xEF\xBB\xBF"}) {
    if (line.starts_with(mark) && line.find("From ") <= 4) line.remove_prefix(mark.size());
  }
  const auto is = [](bool holds, Separator kind) { return holds ? kind : Separator::none; };
  switch (line[0]) {
    case 'F':
      return line.starts_with("From") ? kindOfFromLine(line) : Separator::none;
    case '>':
      return is(line.starts_with(">From") && kindOfFromLine(line.substr(1)) != Separator::none, Separator::quotedMail);
    case 'A':
      return is(line.starts_with("Article") && isReaderLine(line), Separator::reader);
    case '\1':
      return is(trim(line) == "\1\1\1\1", Separator::mmdf);
    case '.':
      return is(line.size() == 1, Separator::dot);
    case '2':
      return is(line.starts_with("220 ") && line.find(" <") != std::string_view::npos, Separator::reply);
    case '#':
      return is(line.starts_with("#! rnews "), Separator::batch);
    case '\f':
      return is(trim(line).size() == 1, Separator::page);
    default:
      return Separator::none;
  }
}

std::optional<int64_t> dateInSeparator(std::string_view line) {
  line = line.substr(0, line.find(" remote from "));
  takeWord(line);
  // The sender may be several words, as in "ann at example.org".
  for (int words = 0; words < 4 && !takeWord(line).empty(); ++words) {
    if (const auto date = parseDate(trim(line))) return *date >= kStartOf1979 ? date : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace tidings
