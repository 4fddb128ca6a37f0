#include "policy/private_hierarchies.h"

#include <algorithm>

namespace tidings {
namespace {

bool isWithin(std::string_view name, std::string_view hierarchy) {
  return name.starts_with(hierarchy) && (name.size() == hierarchy.size() || name[hierarchy.size()] == '.');
}

}  // namespace

std::string_view PrivateHierarchies::of(std::string_view group) const {
  std::string_view deepest;
  for (const std::string& name : names_) {
    if (name.size() > deepest.size() && isWithin(group, name)) deepest = name;
  }
  return deepest;
}

bool PrivateHierarchies::closedTo(const Patterns& patterns, std::string_view group) const {
  const std::string_view hierarchy = of(group);
  return !hierarchy.empty() && std::ranges::none_of(patterns, [&](const Pattern& pattern) {
    return pattern.sign == Pattern::Sign::yes && isWithin(pattern.text, hierarchy) && pattern.covers(group);
  });
}

bool PrivateHierarchies::gives(const Patterns& patterns, std::span<const std::string_view> groups) const {
  return ngmatch(patterns, groups).yes && std::ranges::any_of(groups, [&](const std::string_view& group) {
           return !closedTo(patterns, group) && (groups.size() == 1 || ngmatch(patterns, {&group, 1}).yes);
         });
}

}  // namespace tidings
