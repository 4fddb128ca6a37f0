// Finds a whole HTTP response in the bytes that have come so far.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tidings::rnews {

struct Response {
  int status = 0;
  // Such as "503 Service Unavailable".
  std::string statusLine;
  std::string body;
};

// Empty if more must come. Throws BadData if the bytes are not HTTP.
std::optional<Response> responseIn(std::string_view bytes, bool closed);

}  // namespace tidings::rnews
