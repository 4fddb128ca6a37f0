// The exit statuses of the tidings command.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tidings::rnews {

enum class Exit : uint8_t { kDone = 0, kFailed = 1, kUsage = 2, kTryLater = 75 };

struct CommandError : std::runtime_error {
  CommandError(Exit status, const std::string& message) : std::runtime_error(message), exit(status) {}

  Exit exit;
};

}  // namespace tidings::rnews
