// One article, for a newsreader.
#pragma once

#include "nntp/listing.h"

namespace tidings {

// By Message-ID if there is one. Otherwise by number, or with a `step` of 1 or -1, the nearest one after or before it.
struct Place {
  std::string id;
  std::string group;
  uint64_t number = 0;
  int step = 0;
};

struct Retrieved {
  uint64_t number = 0;
  std::string id;
  std::string lines;  // stuffed
};

// The column's field may also be ":article", ":head" or ":body".
std::optional<Retrieved> retrieve(Store& store, const Place& place, const Column& column);

}  // namespace tidings
