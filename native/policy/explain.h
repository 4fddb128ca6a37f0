// Why one entry of sys takes an article or not, in words. It matches directly, without the bitmap.
#pragma once

#include <span>
#include <string>

#include "policy/router.h"

namespace tidings {

struct Decision {
  bool queued = false;
  std::string_view test;  // the step that decided: path, peer, groups, private, distribution or flags
  std::string rule;       // the pattern, name or flag of sys that did; empty if no pattern applied
  std::string reason;
};

Decision explain(const SysEntry& entry, std::span<const std::string_view> groups, const Routing& routing,
                 const PrivateHierarchies& closed = {});

// A match in words, such as `"!alt" excludes alt.flame`.
std::string describe(const Match& match, std::span<const std::string_view> names);

}  // namespace tidings
