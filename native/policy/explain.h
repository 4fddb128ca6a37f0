// Why one entry of sys takes an article or not, in words. It matches directly, without the bitmap.
#pragma once

#include <span>
#include <string>

#include "policy/router.h"

namespace tidings {

Decision explain(const SysEntry& entry, std::span<const std::string_view> groups, const Routing& routing,
                 const PrivateHierarchies& closed = {});

// A match in words, such as `"!alt" excludes alt.flame`.
std::string describe(const Match& match, std::span<const std::string_view> names);

}  // namespace tidings
