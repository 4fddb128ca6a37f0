// Fetches articles from a reader server whose group has been chosen, with ARTICLE commands pipelined.
#pragma once

#include "intake/intake.h"
#include "nntp/work_slice.h"
#include "wire/wire.h"

namespace tidings {

struct PullSlice : WorkSlice {
  struct PassedOver {
    uint64_t number;
    std::string reply;
  };

  uint64_t lastFetched = 0;
  uint64_t brokeAt = 0;  // the article that was awaited when the connection ended
  std::vector<PassedOver> passedOver;
};

// `listing` has a line for each article: its number and its Message-ID. Known IDs are skipped. Unless the slice ended,
// all the rest that the server gave are durable.
PullSlice fetchListed(Store& store, Intake& intake, Wire& wire, const Origin& origin, std::string_view listing);

}  // namespace tidings
