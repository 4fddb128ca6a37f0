// Size limits. Each is a setting, and a refusal names the one that was passed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tidings {

// A group's low mark may be one above its high mark, and must fit in 64 bits too.
constexpr uint64_t kHighestNumber = UINT64_MAX - 1;

struct Limits {
  size_t articleBytes = size_t{4} << 20;
  size_t headerBytes = size_t{256} << 10;
  size_t groupsPerArticle = 512;
  uint64_t uploadBytes = uint64_t{64} << 30;  // after decompression
  uint64_t expansionRatio = 200;
  size_t wrapperDepth = 2;
  uint64_t decoderBytes = uint64_t{128} << 20;  // the window of xz or zstd
  size_t groups = 1'000'000;
  size_t sites = 1000;
};

}  // namespace tidings
