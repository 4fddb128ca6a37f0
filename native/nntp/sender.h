// Offers a feed's articles on one connection: pipelined CHECK and TAKETHIS, or IHAVE one at a time.
#pragma once

#include "feed/shared_feed_queue.h"
#include "wire/wire.h"

namespace tidings {

// Returns when nothing is in flight. Whatever was not settled is back with `offers`.
Spell push(Relay& relay, Wire& wire, Offers& offers, bool streaming);

// Returns whether there may be something to offer. Throws Hangup if the neighbour has closed, or said it will.
bool awaitOffers(Relay& relay, Wire& wire, Offers& offers);

}  // namespace tidings
