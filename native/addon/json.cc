#include "addon/json.h"

#include <cmath>

namespace tidings {
namespace {

// The length of the UTF-8 sequence at the start of `text`, or 0 if it is not valid (RFC 3629 section 4).
size_t sequenceLength(std::string_view text) {
  const auto byte = [text](size_t i) { return static_cast<uint8_t>(text[i]); };
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;
  const size_t length = size_t{2} + (byte(0) >= 0xE0 ? 1 : 0) + (byte(0) >= 0xF0 ? 1 : 0);
  if (text.size() < length) return 0;
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  const bool overlong = (byte(0) == 0xE0 && byte(1) < 0xA0) || (byte(0) == 0xF0 && byte(1) < 0x90);
  const bool noCharacter = (byte(0) == 0xED && byte(1) > 0x9F) || (byte(0) == 0xF4 && byte(1) > 0x8F);
  return overlong || noCharacter ? 0 : length;
}

}  // namespace

Json& Json::raw(std::string_view token) {
  if (comma_) text += ',';
  text += token;
  comma_ = true;
  return *this;
}

Json& Json::close(char bracket) {
  text += bracket;
  comma_ = true;
  return *this;
}

Json& Json::key(std::string_view name) {
  value(name).text += ':';
  comma_ = false;
  return *this;
}

// In whole nanoseconds, which no locale can respell.
Json& Json::value(double number) { return raw(std::to_string(std::llround(number * 1e9)) + "e-9"); }

Json& Json::value(std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  raw("\"");
  while (!bytes.empty()) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    size_t length = 1;
    if (byte == '"' || byte == '\\') {
      text += {'\\', bytes[0]};
    } else if (byte >= 32 && byte < 127) {
      text += bytes[0];
    } else if (const size_t valid = sequenceLength(bytes); valid > 0) {
      text += bytes.substr(0, length = valid);
    } else {
      text += {'\\', 'u', '0', '0', kHex[byte >> 4], kHex[byte & 15]};
    }
    bytes.remove_prefix(length);
  }
  text += '"';
  return *this;
}

}  // namespace tidings
