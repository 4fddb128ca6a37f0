// Small zstd frames that share a dictionary, through the system's libzstd. Every failure is a TryLater.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tidings {

// Throws unless the library is installed.
void requireZstd();

// For one thread. A dictionary is plain content, so it must not start with the magic number of a trained one.
class BlockEncoder {
 public:
  explicit BlockEncoder(std::string_view dictionary);

  // Appends one frame to `out`.
  void encode(std::string_view block, std::string& out);

 private:
  std::shared_ptr<void> dictionary_;
  std::shared_ptr<void> context_;
};

// The frame must have passed a checksum, and `into` must be just its size. The dictionary needs no set-up. Thread-safe.
void decodeBlock(std::string_view frame, std::string_view dictionary, std::span<char> into);

}  // namespace tidings
