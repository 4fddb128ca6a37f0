#include "system/crc32c.h"

#include <array>

#include "system/bytes.h"

#if defined(__x86_64__)
#include <nmmintrin.h>
#define TIDINGS_CRC_TARGET __attribute__((target("sse4.2")))
#elif defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__))
#ifdef __linux__
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif
#define TIDINGS_CRC_TARGET
#endif

namespace tidings {
namespace {

using Table = std::array<uint32_t, 256>;

constexpr Table kByteTable = [] {
  Table table{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
    table[byte] = crc;
  }
  return table;
}();

constexpr uint32_t addByte(uint32_t crc, uint8_t byte) { return (crc >> 8) ^ kByteTable[(crc ^ byte) & 0xFF]; }

#ifdef TIDINGS_CRC_TARGET

#if defined(__x86_64__)
bool hasInstruction() { return __builtin_cpu_supports("sse4.2"); }
TIDINGS_CRC_TARGET inline uint32_t addWord(uint32_t crc, const char* at) {
  return static_cast<uint32_t>(_mm_crc32_u64(crc, load<uint64_t>(at)));
}
#else
bool hasInstruction() {
#ifdef __linux__
  return (getauxval(AT_HWCAP) & HWCAP_CRC32) != 0;
#else
  return true;
#endif
}
inline uint32_t addWord(uint32_t crc, const char* at) {
  asm(".arch_extension crc\n\tcrc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(load<uint64_t>(at)));
  return crc;
}
#endif

// The instruction takes three cycles but can start every cycle, so three lanes run side by side.
constexpr size_t kLane = 128;

// What each byte of a register becomes after a lane of zeros.
constexpr std::array<Table, 4> kSkipTables = [] {
  std::array<Table, 4> tables{};
  for (size_t bit = 0; bit < 32; ++bit) {
    uint32_t crc = uint32_t{1} << bit;
    for (size_t i = 0; i < kLane; ++i) crc = addByte(crc, 0);
    for (size_t byte = 0; byte < 256; ++byte) {
      if (((byte >> (bit % 8)) & 1) != 0) tables[bit / 8][byte] ^= crc;
    }
  }
  return tables;
}();

uint32_t skipLane(uint32_t crc) {
  return kSkipTables[0][crc & 0xFF] ^ kSkipTables[1][(crc >> 8) & 0xFF] ^ kSkipTables[2][(crc >> 16) & 0xFF] ^
         kSkipTables[3][crc >> 24];
}

TIDINGS_CRC_TARGET uint32_t hardwareCrc32c(std::string_view bytes, uint32_t seed) {
  uint32_t crc = ~seed;
  for (; bytes.size() >= 3 * kLane; bytes.remove_prefix(3 * kLane)) {
    uint32_t second = 0;
    uint32_t third = 0;
    for (const char* at = bytes.data(); at < bytes.data() + kLane; at += 8) {
      crc = addWord(crc, at);
      second = addWord(second, at + kLane);
      third = addWord(third, at + (2 * kLane));
    }
    crc = skipLane(skipLane(crc) ^ second) ^ third;
  }
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) crc = addWord(crc, bytes.data());
  return portableCrc32c(bytes, ~crc);
}

#endif

}  // namespace

uint32_t portableCrc32c(std::string_view bytes, uint32_t seed) {
  uint32_t crc = ~seed;
  for (const char byte : bytes) crc = addByte(crc, static_cast<uint8_t>(byte));
  return ~crc;
}

uint32_t crc32c(std::string_view bytes, uint32_t seed) {
#ifdef TIDINGS_CRC_TARGET
  static const bool kHardware = hasInstruction();
  if (kHardware) return hardwareCrc32c(bytes, seed);
#endif
  return portableCrc32c(bytes, seed);
}

}  // namespace tidings
