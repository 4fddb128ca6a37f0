// Reads the server's JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tidings::rnews {

struct JsonValue {
  enum class Kind : uint8_t { kString, kNumber, kWord, kArray, kObject };

  // Throws BadData unless `text` is one whole value.
  static JsonValue parse(std::string_view text);

  // Null unless this is an object whose member of that name is a string.
  [[nodiscard]] const std::string* findString(std::string_view key) const;
  [[nodiscard]] const JsonValue* find(std::string_view key, Kind wanted) const;
  // Throws BadData if there is no such member.
  [[nodiscard]] const JsonValue& at(std::string_view key, Kind wanted) const;

  Kind kind = Kind::kWord;
  // For a member of an object.
  std::string name;
  // A string as UTF-8. A number, true, false or null as it was written.
  std::string text;
  std::vector<JsonValue> items;
};

}  // namespace tidings::rnews
