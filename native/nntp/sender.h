// Offers a feed's articles on one connection: pipelined CHECK and TAKETHIS, or IHAVE one at a time.
#pragma once

#include "feed/shared_feed_queue.h"
#include "nntp/work_slice.h"

namespace tidings {

void countReply(WorkSlice& slice, Reply::Kind kind);

// Returns when nothing is in flight. Whatever was not settled is back with `offers`.
WorkSlice push(Store& store, EventLog& remarks, Wire& wire, SharedFeedQueue& offers, bool streaming);

// Returns whether there may be something to offer. Throws Hangup if the neighbour has closed, or said it will.
bool awaitOffers(Store& store, Wire& wire, SharedFeedQueue& offers);

}  // namespace tidings
