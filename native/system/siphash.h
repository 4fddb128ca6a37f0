// SipHash-2-4 with 128 bits of output. Without the key, nobody can choose inputs that collide.
// OpenSSL has it too, but only behind a context whose set-up costs more than hashing a Message-ID.
#pragma once

#include <cstdint>
#include <string_view>

namespace tidings {

struct Hash128 {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const Hash128&) const = default;
};

Hash128 siphash(const Hash128& key, std::string_view bytes);

// 128 bits from the system's random source.
Hash128 randomKey();

}  // namespace tidings
