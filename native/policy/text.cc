#include "policy/text.h"

#include <algorithm>

namespace tidings {
namespace {

constexpr size_t kMostDiagnostics = 1000;

// The length of the first line with its line end.
size_t lineLength(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
  return std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
}

size_t markLength(std::string_view text) { return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0; }

}  // namespace

void Diagnostics::add(std::vector<Diagnostic>& list, std::string_view place, std::string message) {
  if (list.size() > kMostDiagnostics) return;
  if (list.size() == kMostDiagnostics) message = "there are more from here on, which are not listed";
  if (lineStarts_.empty()) {
    size_t at = markLength(text_);
    do {
      lineStarts_.push_back(at);
      at += lineLength(text_.substr(at));
    } while (at < text_.size());
  }
  const size_t offset = std::max(static_cast<size_t>(place.data() - text_.data()), lineStarts_.front());
  const auto line = static_cast<size_t>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
  list.push_back({line, offset - lineStarts_[line - 1] + 1, std::move(message)});
}

bool checkIsText(std::string_view text, Diagnostics& diagnostics) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    diagnostics.error(text, "the file is UTF-16; save it as UTF-8 or ASCII");
  } else if (text.starts_with("\x1F\x8B") || text.starts_with("\x1F\x9D")) {
    diagnostics.error(text, "the file is compressed; expand it first, as with gzip -dc");
  } else if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    diagnostics.error(text.substr(nul), "a NUL byte: the file is binary or UTF-16; save it as UTF-8 or ASCII");
  }
  return diagnostics.errors.empty();
}

Lines::Lines(std::string_view text) : rest_(text.substr(markLength(text))) {
  if (rest_.ends_with('\x1A')) rest_.remove_suffix(1);
}

bool Lines::next(std::string_view& line) {
  if (rest_.empty()) return false;
  untrimmed_ = rest_.substr(0, lineLength(rest_));
  line = trim(untrimmed_);
  rest_.remove_prefix(untrimmed_.size());
  return true;
}

}  // namespace tidings
