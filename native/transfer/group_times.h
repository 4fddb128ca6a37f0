// When another site's groups were created, for NEWGROUPS.
#pragma once

#include "store/store.h"

namespace tidings {

struct GroupTimes {
  uint64_t dated = 0;  // groups of that active that have a time
  std::vector<uint64_t> badLines;
};

// A line of active.times has a name, a time in seconds and a creator. A group of that site's active that has no line is
// older than any time. No group is made younger. Returns once the change is durable.
GroupTimes adoptGroupTimes(Store& store, std::string_view active, std::string_view activeTimes, bool dryRun);

}  // namespace tidings
