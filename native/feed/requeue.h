// An operator's changes to a queue. Each returns how many articles it moved, or nothing if there is no such site.
#pragma once

#include <optional>

#include "site/event_log.h"
#include "site/policy.h"

namespace tidings {

// Queues the articles that arrived from `sinceMs` on, are in a group that `groups` matches, and that today's sys
// gives the site, whether or not it has had them.
std::optional<uint64_t> requeue(Store& store, EventLog& remarks, const Policy& policy, std::string_view site,
                                int64_t sinceMs, std::string_view groups);

// Whatever sys says. Throws BadRequest if the article's bytes are not here.
std::optional<uint64_t> sendAgain(Store& store, EventLog& remarks, std::string_view site, std::string_view id);

std::optional<uint64_t> dropQueue(Store& store, std::string_view site);

}  // namespace tidings
