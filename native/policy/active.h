// The active file, which lists the groups, and the newsgroups file, which describes them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "article/limits.h"
#include "policy/text.h"
#include "system/name_map.h"

namespace tidings {

// Views into the file's text.
struct ActiveGroup {
  std::string_view name;
  uint64_t high = 0;
  std::string_view flag = "y";  // y, n, m, x, j or =other
};

struct Active {
  NameMap names;
  std::vector<ActiveGroup> groups;  // by number in `names`
};

Active parseActive(std::string_view text, const Limits& limits, Diagnostics& diagnostics);

// Whether RFC 5536 section 3.1.4 allows the name for an ordinary group.
bool isOrdinaryGroupName(std::string_view name);

// Returns a sound active file with its comments kept, and with each group's line replaced by what
// `current` appends for that name.
std::string rewriteActive(std::string_view text, const std::function<void(std::string_view, std::string&)>& current);

void appendActiveLine(std::string& out, std::string_view name, uint64_t high, uint64_t low, std::string_view flag);

// Returns the number of groups described.
size_t checkNewsgroups(std::string_view text, Diagnostics& diagnostics);

// The last description of the group in a newsgroups file.
std::optional<std::string_view> findDescription(std::string_view text, std::string_view group);

}  // namespace tidings
