// Puts the server's answer into the words of server/cli/commands/rnews.ts. A test compares the two.
#pragma once

#include <string>

#include "rnews/exit.h"
#include "rnews/response.h"

namespace tidings::rnews {

struct Report {
  Exit exit = Exit::kTryLater;
  std::string output;
  std::string messages;
};

// The status is kDone only for a whole receipt without damage. Throws BadData if a receipt cannot be read.
Report reportOf(const Response& response);

Report reportOf(const CommandError& error);

}  // namespace tidings::rnews
