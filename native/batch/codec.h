// The compression formats, each as a push-style decoder and, for those we send, an encoder.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tidings {

enum class Compression : uint8_t { none, gzip, compress, bzip2, xz, zstd };

// Decodes one member: from its magic number to its checksum.
class Decoder {
 public:
  enum class Step : uint8_t { more, end, corrupt, windowTooLarge };

  virtual ~Decoder() = default;
  // Advances `in` past what it read and `out` past what it wrote. `in` is empty only at the end of input.
  virtual Step run(std::string_view& in, std::span<char>& out) = 0;
  // Whether the member would be whole if the input stopped here, for formats with no end mark.
  [[nodiscard]] virtual bool mayEndHere() const { return false; }
};

class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual void add(std::string_view in, std::string& out) = 0;
  virtual void finish(std::string& out) = 0;
};

std::unique_ptr<Decoder> gzipDecoder();
std::unique_ptr<Decoder> lzwDecoder();
// These throw TryLater if the system lacks their library. A member chooses the size of its window, up to `windowBytes`.
std::unique_ptr<Decoder> bzip2Decoder();
std::unique_ptr<Decoder> xzDecoder(uint64_t windowBytes);
std::unique_ptr<Decoder> zstdDecoder(uint64_t windowBytes);

std::unique_ptr<Encoder> gzipEncoder();
std::unique_ptr<Encoder> lzwEncoder();

}  // namespace tidings
