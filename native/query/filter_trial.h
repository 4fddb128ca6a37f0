// Tries a filter on the latest stored articles, and changes nothing.
#pragma once

#include "policy/filter.h"
#include "store/store.h"

namespace tidings {

struct FilterTrial {
  struct Hit {
    std::string id;
    std::string subject;
    std::string complaint;
  };

  uint64_t tried = 0;
  uint64_t hits = 0;
  std::vector<Hit> first;
};

// Among the last `count` entries of history.
FilterTrial tryFilter(Store& store, const FilterRule& rule, uint64_t count);

}  // namespace tidings
