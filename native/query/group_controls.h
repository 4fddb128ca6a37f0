// Finds the newgroup, rmgroup and checkgroups messages in the log, and what may be NoCeM notices, for the server to
// consider.
#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace tidings {

struct GroupControls {
  struct Message {
    uint64_t sequence;
    std::string source;
    std::string article;
  };

  std::vector<Message> messages;  // about half a megabyte's worth at most, and durable
  uint64_t next = 0;              // where to go on from
  bool more = false;
};

GroupControls findGroupControls(Store& store, uint64_t from);
// The articles that were filed in any of these groups, unless they were imported or salvaged.
GroupControls findNotices(Store& store, uint64_t from, const std::vector<std::string>& groups);

}  // namespace tidings
