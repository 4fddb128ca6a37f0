// Bytes read as ASCII, whatever the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tidings {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool isBlank(char c) { return c == ' ' || c == '\t'; }
constexpr bool isSpace(char c) { return static_cast<uint8_t>(c) <= ' ' && (isBlank(c) || c == '\n' || c == '\r'); }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool isLetter(char c) { return toLower(c) >= 'a' && toLower(c) <= 'z'; }
constexpr bool isControl(char c) { return static_cast<uint8_t>(c) < 32 || c == 127; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (toLower(a[i]) != toLower(b[i])) return false;
  }
  return true;
}

inline std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = toLower(c);
  return result;
}

// Removes and returns what comes before the first `separator`; the separator goes too.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return head;
}

// Removes and returns the first run of bytes that are not white space.
constexpr std::string_view takeWord(std::string_view& text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  size_t end = 0;
  while (end < text.size() && !isSpace(text[end])) ++end;
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

// The value of a string of digits and nothing else, if it fits.
inline std::optional<uint64_t> parseNumber(std::string_view digits) {
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

// The start of some input, in quotes, for use in a message.
inline std::string quoted(std::string_view text) {
  constexpr size_t kMost = 80;
  std::string result = "\"";
  for (const char c : text.substr(0, kMost)) result += isControl(c) ? '?' : c;
  return result + (text.size() > kMost ? "...\"" : "\"");
}

}  // namespace tidings
