// The active file, which lists the groups, and the newsgroups file, which describes them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "article/limits.h"
#include "policy/ngmatch.h"
#include "policy/text.h"
#include "system/name_map.h"

namespace tidings {

// Views into the file's text.
struct ActiveGroup {
  std::string_view name;
  uint64_t high = 0;
  std::string_view flag = "y";     // y, n, m, x, j or =other
  std::string_view marks = "0 1";  // high and low, as typed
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

// The last description of each of `groups` in a newsgroups file, by its number there; empty if it has none.
std::vector<std::string_view> findDescriptions(std::string_view text, const NameMap& groups);

// The names in active or newsgroups, or in a saved NNTP list of either.
std::vector<std::string_view> groupNames(std::string_view text);

// Each line of `edits` replaces its group's line in such a list, or is added at the end; a name alone removes the line.
// Every other byte is kept.
std::string replaceGroupLines(std::string_view text, std::string_view edits);

// Our active, with an empty group for each sound line of theirs that it lacks.
std::string addMissingGroups(std::string_view ours, std::string_view theirs);

// The lines of a list of groups whose names match.
std::string filterGroups(std::string_view text, const Patterns& patterns);

}  // namespace tidings
