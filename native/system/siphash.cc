#include "system/siphash.h"

#include <bit>
#include <random>

#include "system/bytes.h"

namespace tidings {
namespace {

struct SipState {
  uint64_t v0, v1, v2, v3;

  void round() {
    v0 += v1;
    v2 += v3;
    v1 = std::rotl(v1, 13) ^ v0;
    v3 = std::rotl(v3, 16) ^ v2;
    v0 = std::rotl(v0, 32) + v3;
    v2 += v1;
    v1 = std::rotl(v1, 17) ^ v2;
    v3 = std::rotl(v3, 21) ^ v0;
    v2 = std::rotl(v2, 32);
  }

  void absorb(uint64_t word) {
    v3 ^= word;
    round();
    round();
    v0 ^= word;
  }

  uint64_t squeeze() {
    for (int i = 0; i < 4; ++i) round();
    return v0 ^ v1 ^ v2 ^ v3;
  }
};

}  // namespace

Hash128 siphash(const Hash128& key, std::string_view bytes) {
  SipState state{key.low ^ 0x736f6d6570736575, key.high ^ 0x646f72616e646f6d ^ 0xEE, key.low ^ 0x6c7967656e657261,
                 key.high ^ 0x7465646279746573};
  uint64_t last = static_cast<uint64_t>(bytes.size()) << 56;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) state.absorb(load<uint64_t>(bytes.data()));
  for (size_t i = 0; i < bytes.size(); ++i) last |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  state.absorb(last);
  state.v2 ^= 0xEE;
  const uint64_t low = state.squeeze();
  state.v1 ^= 0xDD;
  return {low, state.squeeze()};
}

Hash128 randomKey() {
  std::random_device source("/dev/urandom");
  std::uniform_int_distribution<uint64_t> any;
  return {any(source), any(source)};
}

}  // namespace tidings
