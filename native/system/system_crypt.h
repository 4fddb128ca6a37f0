// The system's crypt(3), for passwords that came from another server. Its library is loaded on first use.
#pragma once

#include <string>

namespace tidings {

// The password's hash, by the method and salt of `setting`. Empty if the system does not know that method.
// Throws TryLater if it has no crypt(3).
std::string systemCrypt(const std::string& password, const std::string& setting);

}  // namespace tidings
