// Counts the articles that have arrived in each group, from history, so that filing does nothing for it.
#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace tidings {

struct GroupArrivals {
  // Every time zone's day begins on a quarter hour.
  static constexpr uint32_t kPeriodSeconds = 900;

  struct Count {
    std::string group;
    uint64_t articles = 0;
    uint64_t bytes = 0;
  };

  int64_t periodMs = 0;  // when the period began in which they all arrived
  std::vector<Count> counts;
  uint64_t next = 0;  // where to go on from
  bool more = false;
};

// Of durable articles with sequence numbers from `from` on, whether or not they are still stored. Imports are left out.
GroupArrivals countGroupArrivals(Store& store, uint64_t from);

}  // namespace tidings
