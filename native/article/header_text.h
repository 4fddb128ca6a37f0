// A header's value as a person reads it.
#pragma once

#include <string>
#include <string_view>

namespace tidings {

// Whether readableText() could differ from the value.
inline bool isFoldedOrEncoded(std::string_view value) {
  return value.find('\n') != std::string_view::npos || value.find("=?") != std::string_view::npos;
}

// Each fold becomes one space, and the encoded words of RFC 2047 become UTF-8. The bytes of a word that the system
// cannot convert are left in their own charset.
std::string readableText(std::string_view value);

}  // namespace tidings
