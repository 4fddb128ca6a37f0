// Tells how much of an article is an encoded file.
#pragma once

#include <string_view>

namespace tidings {

struct Binary {
  size_t bytes = 0;           // of encoded lines
  std::string_view encoding;  // of the last of them: yEnc, uuencode or base64
};

// Base64 does not count in an article whose Content-Type is text.
Binary findBinary(std::string_view article);

}  // namespace tidings
