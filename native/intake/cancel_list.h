// Cancels a list of Message-IDs on the word of someone whom the server trusts, such as the issuer of a NoCeM notice.
#pragma once

#include <string>
#include <vector>

#include "site/event_log.h"
#include "site/settings.h"
#include "store/store.h"

namespace tidings {

struct CancelCounts {
  uint64_t removed = 0;
  uint64_t blocked = 0;  // they had not come, and now count as duplicates
  uint64_t gone = 0;     // already
};

struct CancelList {
  std::vector<std::string> ids;  // what is no Message-ID is passed over
  std::string cause;             // for each article's trace, where "named it" follows
  bool dryRun = false;
};

// Returns once that is durable. Doing it again changes nothing. Throws TryLater if the store is full.
CancelCounts cancelListed(Store& store, const Settings& settings, EventLog& remarks, const CancelList& list);

}  // namespace tidings
