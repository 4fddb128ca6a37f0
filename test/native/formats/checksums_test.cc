#include <gtest/gtest.h>

#include <random>

#include "system/bytes.h"
#include "system/crc32c.h"
#include "system/siphash.h"

namespace tidings {
namespace {

TEST(Crc32c, GivesTheStandardCheckValue) { EXPECT_EQ(crc32c("123456789"), 0xE3069283); }

TEST(Crc32c, IsTheSameWithAndWithoutTheInstruction) {
  std::mt19937 random(1);
  std::string bytes;
  for (int length = 0; length < 2000; ++length, bytes += static_cast<char>(random())) {
    const auto seed = static_cast<uint32_t>(random());
    ASSERT_EQ(crc32c(bytes, seed), portableCrc32c(bytes, seed)) << length;
  }
}

std::string hexOf(const Hash128& hash) {
  std::string hex;
  for (const char c : bytesOf(hash)) hex += {"0123456789ABCDEF"[(c >> 4) & 15], "0123456789ABCDEF"[c & 15]};
  return hex;
}

// From: openssl mac -macopt hexkey:000102030405060708090a0b0c0d0e0f -macopt size:16 SIPHASH
TEST(SipHash, AgreesWithOpenSsl) {
  const Hash128 key{0x0706050403020100, 0x0F0E0D0C0B0A0908};
  EXPECT_EQ(hexOf(siphash(key, "")), "A3817F04BA25A8E66DF67214C7550293");
  EXPECT_EQ(hexOf(siphash(key, "<19930329115719@mantis.example>")), "3CD60579D78D08F16D1A78CC4DCA61BA");
}

}  // namespace
}  // namespace tidings
