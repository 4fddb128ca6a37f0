// Dates as RFC 5322 has them, obsolete forms included, and as people really sent them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidings {

constexpr int64_t kSecondsPerDay = 86400;

// Seconds since 1970, or nothing if the text is unreadable or could mean two days.
std::optional<int64_t> parseDate(std::string_view text);

}  // namespace tidings
