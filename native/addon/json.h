// Results cross to JavaScript as JSON text, so that they are put together off the event loop.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace tidings {

class Json {
 public:
  // Bytes that are not UTF-8 are read as Latin-1.
  Json& value(std::string_view bytes);
  Json& value(const char* bytes) { return value(std::string_view(bytes)); }
  Json& value(bool flag) { return raw(flag ? "true" : "false"); }
  Json& value(double number);
  Json& value(std::integral auto number) { return raw(std::to_string(number)); }
  Json& null() { return raw("null"); }

  Json& key(std::string_view name);
  Json& field(std::string_view name, const auto& content) { return key(name).value(content); }

  Json& object(const auto& fill) {
    raw("{").comma_ = false;
    fill();
    return close('}');
  }

  // An array of objects, each filled by `fill(item)`.
  Json& objects(std::string_view name, const auto& items, const auto& fill) {
    key(name).raw("[").comma_ = false;
    for (const auto& item : items) object([&] { fill(item); });
    return close(']');
  }

  Json& values(std::string_view name, const auto& items) {
    key(name).raw("[").comma_ = false;
    for (const auto& item : items) value(item);
    return close(']');
  }

  std::string text;

 private:
  Json& raw(std::string_view token);
  Json& close(char bracket);

  bool comma_ = false;
};

// An object filled by `fill(json)`.
Json jsonObject(const auto& fill) {
  Json json;
  json.object([&] { fill(json); });
  return json;
}

inline Json jsonNull() { return Json().null(); }

}  // namespace tidings
