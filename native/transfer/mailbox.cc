// mbox, and the files that newsreaders append saved articles to.
#include <algorithm>

#include "article/ascii.h"
#include "batch/sniff.h"
#include "transfer/containers.h"

namespace tidings {
namespace {

constexpr size_t kLookAhead = 1024;

enum class Separator : uint8_t { none, mail, archive, reader };

bool hasClockTime(std::string_view line) {
  const size_t colon = line.rfind(':');
  return colon != std::string_view::npos && colon > 0 && colon + 1 < line.size() && isDigit(line[colon - 1]) &&
         isDigit(line[colon + 1]);
}

// Bodies are often not escaped, so a separator must have the right shape and be followed by a header.
Separator separatorAt(std::string_view text) {
  if (!text.starts_with("From ") && !text.starts_with("Article")) return Separator::none;
  std::string_view line = trim(takeUntil(text, '\n'));
  if (!startsWithHeader(text)) return Separator::none;
  const std::string_view first = takeWord(line);
  const std::string_view second = takeWord(line);
  if (first != "From") {
    const bool saved = (first == "Article" || first == "Article:") && parseNumber(second) && takeWord(line) == "of";
    return saved ? Separator::reader : Separator::none;
  }
  if (line.empty() && parseNumber(second.substr(second.starts_with('-') ? 1 : 0))) return Separator::archive;
  return hasClockTime(line) ? Separator::mail : Separator::none;
}

// The blank line before a separator belongs to the folder.
std::string withoutLastBlankLine(std::string text) {
  if (text.ends_with("\r\n\r\n")) text.resize(text.size() - 2);
  if (text.ends_with("\n\n")) text.pop_back();
  return text;
}

}  // namespace

bool isMailbox(std::string_view start) { return separatorAt(start) != Separator::none; }

void readMailbox(Window& window, size_t most, const std::function<void(std::string, bool)>& visit) {
  const Separator kind = separatorAt(window.at(window.released(), kLookAhead));
  std::string text;
  bool lineStart = true;
  for (std::string_view ahead; !(ahead = window.at(window.released(), kLookAhead)).empty();) {
    std::string_view line = ahead.substr(0, std::min(ahead.find('\n'), ahead.size() - 1) + 1);
    window.release(window.released() + line.size());
    const bool atStart = std::exchange(lineStart, line.ends_with('\n'));
    if (atStart && separatorAt(ahead.substr(0, kLookAhead)) == kind) {
      if (!text.empty()) visit(withoutLastBlankLine(std::exchange(text, {})), true);
      continue;
    }
    const size_t quotes = atStart && kind == Separator::mail ? std::min(line.find_first_not_of('>'), line.size()) : 0;
    if (quotes > 0 && line.substr(quotes).starts_with("From ")) line.remove_prefix(1);
    if (text.size() <= most) text += line;
  }
  if (!text.empty()) visit(withoutLastBlankLine(std::move(text)), !window.ending().cut);
}

}  // namespace tidings
