// Sets of small numbers, held as 64-bit words that someone else owns.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace tidings {

using Bits = std::span<uint64_t>;
using ConstBits = std::span<const uint64_t>;

constexpr size_t wordsFor(size_t bits) { return (bits + 63) / 64; }

inline void setBit(Bits bits, size_t index) { bits[index / 64] |= uint64_t{1} << (index % 64); }
inline void clearBit(Bits bits, size_t index) { bits[index / 64] &= ~(uint64_t{1} << (index % 64)); }

// A bit past the end is clear.
inline bool testBit(ConstBits bits, size_t index) {
  return index / 64 < bits.size() && ((bits[index / 64] >> (index % 64)) & 1) != 0;
}

// The highest number in the set is below this.
inline size_t widthOf(ConstBits bits) {
  return bits.empty() ? 0 : (64 * bits.size()) - static_cast<size_t>(std::countl_zero(bits.back()));
}

inline void addBits(Bits to, ConstBits from) {
  for (size_t i = 0; i < to.size(); ++i) to[i] |= from[i];
}

inline void removeBits(Bits from, ConstBits unwanted) {
  for (size_t i = 0; i < from.size(); ++i) from[i] &= ~unwanted[i];
}

template <typename Visit>
void forEachBit(ConstBits bits, Visit visit) {
  for (size_t i = 0; i < bits.size(); ++i) {
    for (uint64_t word = bits[i]; word != 0; word &= word - 1) {
      visit(static_cast<uint32_t>((i * 64) + static_cast<size_t>(std::countr_zero(word))));
    }
  }
}

}  // namespace tidings
