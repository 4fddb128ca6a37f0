// Links and sets of sites as people read them. Call under the store's lock.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "site/site.h"

namespace tidings {

// Each as "group:number".
inline std::vector<std::string> linkNames(const Catalog& catalog, std::span<const Link> links) {
  std::vector<std::string> names;
  names.reserve(links.size());
  for (const Link& link : links) {
    names.push_back(std::string(catalog.groups.name(link.group())) + ":" + std::to_string(link.number()));
  }
  return names;
}

// In the order of sys; sites that have left it come last.
inline void sortAsInSys(const Policy& policy, std::vector<uint32_t>& sites) {
  std::ranges::sort(sites, {}, [&order = policy.siteOrder](uint32_t id) {
    return std::pair(id < order.size() ? order[id] : UINT32_MAX, id);
  });
}

inline std::vector<std::string_view> siteNames(const Catalog& catalog, const Policy& policy, ConstBits sites) {
  std::vector<uint32_t> ids;
  forEachBit(sites, [&ids](uint32_t id) { ids.push_back(id); });
  sortAsInSys(policy, ids);
  std::vector<std::string_view> names;
  names.reserve(ids.size());
  for (const uint32_t id : ids) names.emplace_back(catalog.feeds.all()[id].name);
  return names;
}

}  // namespace tidings
