// History as C News and B News kept it: the ID, a tab, the dates, and perhaps a tab and the links.
#include "article/ascii.h"
#include "article/date.h"
#include "transfer/containers.h"

namespace tidings {
namespace {

// B News wrote 11/23/86 14:05, always with the month first, and at times after a weekday.
std::optional<int64_t> parseSlashedDate(std::string_view text) {
  std::string_view day = takeWord(text);
  if (day.find('/') == std::string_view::npos) day = takeWord(text);
  const uint64_t month = parseNumber(takeUntil(day, '/')).value_or(0);
  const std::string ofMonth(takeUntil(day, '/'));
  if (month < 1 || month > 12 || day.empty()) return std::nullopt;
  const std::string name(std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * (month - 1), 3));
  return parseDate(ofMonth + " " + name + " " + std::string(day) + std::string(text));
}

}  // namespace

std::optional<HistoryLine> parseHistoryLine(std::string_view line) {
  const std::string_view id = takeUntil(line, '\t');
  std::string_view dates = takeUntil(line, '\t');
  const std::string_view arrival = trim(takeUntil(dates, '~'));
  if (!id.starts_with('<') || !id.ends_with('>')) return std::nullopt;
  if (const auto seconds = parseNumber(arrival))
    return HistoryLine{id, static_cast<int64_t>(std::min<uint64_t>(*seconds, UINT32_MAX))};
  const auto date = arrival.find('/') == std::string_view::npos ? parseDate(arrival) : parseSlashedDate(arrival);
  return date ? std::optional(HistoryLine{id, *date}) : std::nullopt;
}

bool isHistory(std::string_view start) { return parseHistoryLine(takeUntil(start, '\n')).has_value(); }

std::optional<std::string_view> nextLine(Window& window) {
  const std::string_view ahead = window.at(window.released(), 32768);
  if (ahead.empty()) return std::nullopt;
  const std::string_view line = ahead.substr(0, ahead.find('\n'));
  window.release(window.released() + std::min(line.size() + 1, ahead.size()));
  return line;
}

}  // namespace tidings
