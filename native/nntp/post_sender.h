// Sends a feed's local posts to a reader server by POST, one at a time, as a newsreader would.
#pragma once

#include "feed/shared_feed_queue.h"
#include "nntp/work_slice.h"

namespace tidings {

struct PostSlice : WorkSlice {
  std::vector<Reply> answers;  // the final ones
};

// Any other article leaves the queue unsent. Whatever was not settled is back with `offers`.
PostSlice sendPosts(Store& store, EventLog& remarks, Wire& wire, SharedFeedQueue& offers);

// Posts one that is in no queue. Throws if the connection breaks.
Reply sendPost(Wire& wire, std::string_view article);

}  // namespace tidings
