#include "rnews/json_value.h"

#include <algorithm>
#include <charconv>

#include "system/errors.h"

namespace tidings::rnews {
namespace {

void appendUtf8(std::string& text, uint32_t code) {
  const int following = static_cast<int>(code >= 0x80) + static_cast<int>(code >= 0x800);
  const uint32_t lead = following == 0 ? 0 : 0xff80U >> following;
  text += static_cast<char>(lead | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : rest_(text) {}

  JsonValue whole() {
    JsonValue found = value(0);
    skipBlanks();
    require(rest_.empty());
    return found;
  }

 private:
  static constexpr int kDeepest = 16;

  static void require(bool holds) {
    if (!holds) throw BadData("it is not JSON");
  }

  std::string_view take(size_t count) {
    require(count <= rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view takeAny(std::string_view these) {
    return take(std::min(rest_.find_first_not_of(these), rest_.size()));
  }

  void skipBlanks() { takeAny(" \t\r\n"); }

  bool skip(char mark) {
    skipBlanks();
    if (!rest_.starts_with(mark)) return false;
    take(1);
    return true;
  }

  JsonValue value(int depth) {  // NOLINT(misc-no-recursion): the depth is bounded
    require(depth < kDeepest);
    JsonValue found;
    const bool isObject = skip('{');
    if (!isObject && !skip('[')) return scalar();
    found.kind = isObject ? JsonValue::Kind::kObject : JsonValue::Kind::kArray;
    while (!skip(isObject ? '}' : ']')) {
      require(found.items.empty() || skip(','));
      std::string name = isObject ? quoted() : "";
      require(!isObject || skip(':'));
      found.items.push_back(value(depth + 1));
      found.items.back().name = std::move(name);
    }
    return found;
  }

  JsonValue scalar() {
    JsonValue found;
    if (rest_.starts_with('"')) {
      found.kind = JsonValue::Kind::kString;
      found.text = quoted();
    } else if (found.text = takeAny("-+.0123456789eE"); !found.text.empty()) {
      found.kind = JsonValue::Kind::kNumber;
    } else {
      found.text = take(rest_.starts_with('f') ? 5 : 4);
      require(found.text == "true" || found.text == "false" || found.text == "null");
    }
    return found;
  }

  std::string quoted() {
    require(skip('"'));
    for (std::string text;; appendUtf8(text, escaped())) {
      text += take(rest_.find_first_of("\"\\"));
      if (take(1) == "\"") return text;
    }
  }

  uint32_t escaped() {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    const char letter = take(1)[0];
    if (const size_t at = kLetters.find(letter); at != std::string_view::npos)
      return static_cast<uint32_t>(kMeanings[at]);
    require(letter == 'u');
    const std::string_view digits = take(4);
    uint32_t code = 0;
    require(std::from_chars(digits.data(), digits.data() + 4, code, 16).ptr == digits.data() + 4);
    // The server escapes a surrogate only if it has no partner.
    return code >= 0xd800 && code < 0xe000 ? 0xfffd : code;
  }

  std::string_view rest_;
};

}  // namespace

JsonValue JsonValue::parse(std::string_view text) { return JsonParser(text).whole(); }

const JsonValue* JsonValue::find(std::string_view key, Kind wanted) const {
  const auto found = std::ranges::find(items, key, &JsonValue::name);
  return found != items.end() && found->kind == wanted ? &*found : nullptr;
}

const std::string* JsonValue::findString(std::string_view key) const {
  const JsonValue* found = find(key, Kind::kString);
  return found != nullptr ? &found->text : nullptr;
}

const JsonValue& JsonValue::at(std::string_view key, Kind wanted) const {
  if (const JsonValue* found = find(key, wanted)) return *found;
  throw BadData("it has no \"" + std::string(key) + '"');
}

}  // namespace tidings::rnews
