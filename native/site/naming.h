// Links and sets of sites as people read them.
#pragma once

#include <string>
#include <vector>

#include "site/policy.h"

namespace tidings {

// Each as "group:number".
inline std::vector<std::string> linkNames(const ReadView& view, std::span<const Link> links) {
  std::vector<std::string> names;
  names.reserve(links.size());
  for (const Link& link : links) {
    names.push_back(std::string(view.groups().name(link.group())) + ":" + std::to_string(link.number()));
  }
  return names;
}

// In the order of sys.
inline std::vector<std::string_view> siteNames(const ReadView& view, const Policy& policy, ConstBits sites) {
  std::vector<uint32_t> ids;
  forEachBit(sites, [&ids](uint32_t id) { ids.push_back(id); });
  policy.sortAsInSys(view, ids);
  std::vector<std::string_view> names;
  names.reserve(ids.size());
  for (const uint32_t id : ids) names.emplace_back(view.feed(id).name);
  return names;
}

}  // namespace tidings
