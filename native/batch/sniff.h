// Tells what input is from its first bytes, never from a name or a content type.
#pragma once

#include <string_view>

#include "batch/codec.h"

namespace tidings {

// Enough bytes for every question here.
constexpr size_t kSniffBytes = 512;

Compression compressionOf(std::string_view start);

// The length of a `#! cunbatch`, `#! gunbatch` or `#! bunbatch` line; 0 if there is none.
size_t wrapperLineLength(std::string_view start);

// What the input is, such as "a zip archive", if it is a known format that is not read; else empty.
std::string_view foreignFormat(std::string_view start);

// Whether it is such a format, and one that news may be packed or encoded in.
bool mayHideNews(std::string_view start);

bool startsWithHeader(std::string_view start);

}  // namespace tidings
