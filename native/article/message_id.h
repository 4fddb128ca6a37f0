// Message-IDs: their syntax, and when two are the same.
#pragma once

#include <string_view>

#include "system/siphash.h"

namespace tidings {

constexpr size_t kMaxMessageId = 250;

// `<…@…>` in at most 250 printable ASCII bytes, with no blank and no inner `>`.
bool isMessageId(std::string_view id);

// Equal for IDs that differ only in blanks around them, or in case after the last `@`.
Hash128 hashMessageId(const Hash128& key, std::string_view id);

}  // namespace tidings
