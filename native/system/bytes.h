// Raw memory: fixed layouts to and from bytes, and a buffer that is not zeroed first.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace tidings {

static_assert(std::endian::native == std::endian::little, "the file formats are little-endian");

template <typename T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
std::string_view bytesOf(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would reach the disk");
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
std::string_view bytesIn(std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>, "padding would reach the disk");
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Copies, and returns the place after the copy.
inline char* put(char* to, std::string_view bytes) {
  if (!bytes.empty()) std::memcpy(to, bytes.data(), bytes.size());
  return to + bytes.size();
}

// The unit of reads and writes that go past the cache.
constexpr size_t kBlockBytes = 4096;
constexpr size_t blockStart(size_t offset) { return offset / kBlockBytes * kBlockBytes; }
constexpr size_t blockEnd(size_t offset) { return blockStart(offset + kBlockBytes - 1); }

// Pages of a Buffer that are never written cost no memory.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : bytes_(new char[size]), size_(size) {}

  // At least so many bytes, in whole blocks that start at a multiple of their size in memory.
  static Buffer ofBlocks(size_t size) {
    Buffer buffer(blockEnd(size) + kBlockBytes);
    const auto address = reinterpret_cast<uintptr_t>(buffer.data());
    buffer.skipped_ = blockEnd(address) - address;
    buffer.size_ = blockEnd(size);
    return buffer;
  }

  [[nodiscard]] char* data() const { return bytes_.get() + skipped_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<char> span() const { return {data(), size_}; }

  // Makes room for `size` bytes; the contents are not kept.
  std::span<char> atLeast(size_t size) {
    if (size > size_) *this = Buffer(size);
    return {data(), size};
  }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t skipped_ = 0;
  size_t size_ = 0;
};

}  // namespace tidings
