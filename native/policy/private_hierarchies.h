// Hierarchies that a list of patterns gives only if it spells them out.
#pragma once

#include <string>
#include <vector>

#include "policy/ngmatch.h"

namespace tidings {

class PrivateHierarchies {
 public:
  PrivateHierarchies() = default;
  explicit PrivateHierarchies(std::vector<std::string> names) : names_(std::move(names)) {}

  [[nodiscard]] bool empty() const { return names_.empty(); }
  // The deepest one that holds the group, or else empty.
  [[nodiscard]] std::string_view of(std::string_view group) const;
  // Whether the group is private, and none of the patterns that give it starts with the name of its hierarchy.
  [[nodiscard]] bool closedTo(const Patterns& patterns, std::string_view group) const;
  // As ngmatch, except that a group that is closed to the patterns cannot say yes.
  [[nodiscard]] bool gives(const Patterns& patterns, std::span<const std::string_view> groups) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace tidings
