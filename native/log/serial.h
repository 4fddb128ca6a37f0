// Values of variable length, to and from bytes: fixed layouts as they are, strings after a 32-bit length.
#pragma once

#include <string>
#include <string_view>

#include "system/bytes.h"
#include "system/errors.h"

namespace tidings {

struct ByteWriter {
  template <typename T>
  void add(const T& value) {
    bytes += bytesOf(value);
  }

  void addText(std::string_view text) {
    add(static_cast<uint32_t>(text.size()));
    bytes += text;
  }

  std::string bytes;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view takeBytes(size_t count) {
    if (count > rest_.size()) throw BadData("a stored record is shorter than its own fields say");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  template <typename T>
  T take() {
    return load<T>(takeBytes(sizeof(T)).data());
  }

  // In place, so the format must keep the array aligned.
  template <typename T>
  std::span<const T> takeArray(size_t count) {
    return {reinterpret_cast<const T*>(takeBytes(count * sizeof(T)).data()), count};
  }

  std::string_view takeText() { return takeBytes(take<uint32_t>()); }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace tidings
