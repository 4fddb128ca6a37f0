// What the bitmap says of whole hierarchies.
#pragma once

#include "site/policy.h"

namespace tidings {

struct RoutingMap {
  struct Row {
    std::string name;
    uint64_t groups = 0;
    uint64_t accepted = 0;      // how many of them this site takes
    bool deeper = false;        // it has groups beneath it
    std::vector<uint64_t> fed;  // how many of them each site is fed
  };

  std::vector<std::string> sites;  // in the order of sys
  uint64_t hierarchies = 0;
  std::vector<Row> rows;  // the largest
};

// The hierarchies one word below `under`, which is empty for the top.
RoutingMap mapRouting(Store& store, const Policy& policy, std::string_view under, size_t limit);

}  // namespace tidings
