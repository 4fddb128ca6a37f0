// What a reader may see just now. The search index only proposes articles and groups; these calls decide.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "policy/grant.h"
#include "store/store.h"

namespace tidings {

// The active groups that a reader may read, and has asked for. Empty parts ask for all.
struct GroupScope {
  [[nodiscard]] bool has(std::string_view name) const;

  const Grant& grant;
  Patterns patterns;
  std::optional<uint32_t> group;
};

// A byte for each: 1 if it is filed in a group of the scope, and the grant shows it.
std::string findShown(Store& store, std::span<const uint64_t> sequences, const GroupScope& scope);

// At most `most` names that cover the scope's articles: of its groups, or else their first two words, or else their
// first. Nothing if there are more, or if the scope has most of the site's articles.
std::optional<std::vector<std::string>> coveringNames(Store& store, const GroupScope& scope, size_t most);

}  // namespace tidings
