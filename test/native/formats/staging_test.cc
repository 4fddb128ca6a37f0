#include "batch/staging.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/simulated_disk.h"

namespace tidings {
namespace {

void stage(Staging& staging, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = staging.room();
    const size_t count = bytes.copy(room.data(), std::min<size_t>(room.size(), 700'001));
    staging.added(count);
    bytes.remove_prefix(count);
  }
  staging.room();  // a decoder may be asked once more, and make nothing
}

std::string unstage(Staging& staging) {
  std::string bytes;
  std::string piece(300'007, '\0');
  while (!staging.empty()) bytes.append(piece, 0, staging.read(piece));
  EXPECT_EQ(staging.read(piece), 0U);
  return bytes;
}

TEST(Staging, GivesBackWhatItWasGivenOnEitherSideOfEachPiece) {
  constexpr size_t kPiece = size_t{768} << 10;
  SimulatedDisk disk;
  Staging staging({&disk, "/"});
  std::string bytes((3 * kPiece) + 1, '\0');
  std::ranges::generate(bytes,
                        [random = std::minstd_rand(bytes.size())]() mutable { return static_cast<char>(random()); });
  for (const size_t size : {size_t{0}, size_t{1}, kPiece - 1, kPiece, kPiece + 1, 2 * kPiece, bytes.size()}) {
    stage(staging, std::string(size, 'x'));
    staging.clear();
    stage(staging, std::string_view(bytes).substr(0, size));
    EXPECT_TRUE(unstage(staging) == bytes.substr(0, size)) << size;
    staging.clear();
  }
}

}  // namespace
}  // namespace tidings
