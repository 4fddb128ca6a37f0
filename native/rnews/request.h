// Uploads standard input through the socket in a data folder.
#pragma once

#include <string>

#include "rnews/response.h"

namespace tidings::rnews {

// Negative if no server answers there. The descriptor is closed on exec.
int connectToServer(const std::string& folder);

// Returns as soon as the server has answered, which may be before the input ends. Throws CommandError if the input or
// the connection fails.
Response postStandardInput(int server);

}  // namespace tidings::rnews
