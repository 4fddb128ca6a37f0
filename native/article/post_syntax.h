// The rules of RFC 5536 that a new article must keep. A relay is far more lenient, since it cannot ask for a better
// one.
#pragma once

#include <string>
#include <string_view>

namespace tidings {

// Says what is wrong with these headers, or nothing. Those that the site adds may be missing.
std::string syntaxFlawIn(std::string_view head);

// As in a mail address and a Message-ID, with no quotes or comments.
bool isLeftAtRight(std::string_view text);

}  // namespace tidings
