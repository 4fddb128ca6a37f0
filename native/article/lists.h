// The header values that are lists: Newsgroups, Distribution, Path and Xref.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "article/ascii.h"

namespace tidings {

// An article's place in one group, as an item of Xref gives it.
struct NamedLink {
  std::string group;
  uint64_t number = 0;
};

// Appends the names in a Newsgroups value. No name holds white space, so that separates too.
inline void splitNewsgroups(std::string_view value, std::vector<std::string_view>& names) {
  while (!value.empty()) {
    std::string_view item = takeUntil(value, ',');
    for (auto name = takeWord(item); !name.empty(); name = takeWord(item)) names.push_back(name);
  }
}

// Visits each distribution; `world` if the value names none.
template <typename Visit>
void forEachDistribution(std::string_view value, Visit visit) {
  bool any = false;
  while (!value.empty()) {
    const std::string_view item = trim(takeUntil(value, ','));
    if (item.empty()) continue;
    any = true;
    visit(item);
  }
  if (!any) visit(std::string_view("world"));
}

// Visits the Path entries that name a relaying site: not the last entry, empty ones, diagnostics
// (RFC 5537 section 3.2.1), or anything from a .POSTED marker on, which the poster could have written.
template <typename Visit>
void forEachHop(std::string_view path, Visit visit) {
  for (size_t end = path.find('!'); end != std::string_view::npos; end = path.find('!')) {
    std::string_view entry = trim(path.substr(0, end));
    path.remove_prefix(end + 1);
    if (entry.empty()) continue;
    if (entry.front() != '.') {
      visit(entry);
      continue;
    }
    entry.remove_prefix(1);
    if (equalsIgnoringCase(takeUntil(entry, '.'), "posted")) return;
  }
}

}  // namespace tidings
