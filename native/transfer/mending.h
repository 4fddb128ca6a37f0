// Mends the headers of an article that a relay would refuse, where the meaning is plain.
// docs/import-formats.md gives the rules.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

namespace tidings {

// The names are part of the interface.
enum class Mend : uint8_t {
  messageId,
  idSuffix,
  date,
  separatorDate,
  group,
  subject,
  path,
  from,
  repeated,
  unindented
};
constexpr std::array<std::string_view, 10> kMendNames = {
    "message-id", "id-suffix", "date", "separator-date", "group", "subject", "path", "from", "repeated", "unindented"};
using Mends = std::bitset<kMendNames.size()>;

// What is known of an article besides its text. Either may be empty.
struct MendHints {
  std::string_view groups;
  std::string_view fromLine;
};

// Returns what it did.
Mends mendHeaders(std::string& text, const MendHints& hints);

}  // namespace tidings
