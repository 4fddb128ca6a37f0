// CRC-32C (Castagnoli), with the processor's instruction where there is one.
#pragma once

#include <cstdint>
#include <string_view>

namespace tidings {

// Extends `seed`, which is a salt or the checksum of the bytes before.
uint32_t crc32c(std::string_view bytes, uint32_t seed = 0);

// The same answer without special instructions.
uint32_t portableCrc32c(std::string_view bytes, uint32_t seed = 0);

}  // namespace tidings
