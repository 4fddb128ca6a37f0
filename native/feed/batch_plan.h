// Hands a neighbour its queue as batches. Fetching removes nothing; an acknowledged cursor does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/policy.h"

namespace tidings {

constexpr std::string_view kBatchLine = "#! rnews ";

struct FeedStatus {
  std::string site;
  bool inSys = true;
  FeedCounts counts;
  std::optional<int64_t> oldestMs;  // the arrival of the first article waiting
};

// Every site in sys, in its order, and then those that have left it with articles still queued.
std::vector<FeedStatus> listFeeds(Store& store, const Policy& policy);

struct BatchPlan {
  std::vector<uint64_t> sequences;  // empty if nothing is queued
  uint64_t bytes = 0;               // before compression
  std::string cursor;
};

// The oldest queued articles that fit in `maxBytes`, and at least one. Nothing if there is no such site.
std::optional<BatchPlan> planBatch(Store& store, std::string_view site, uint64_t maxBytes);

// Returns how many articles left the queue, once that is durable; nothing if there is no such site.
// A cursor from before a requeue settles nothing, so its articles come again.
// Throws BadRequest for a cursor that this store did not give to this site.
std::optional<uint64_t> acknowledge(Store& store, std::string_view site, std::string_view cursor);

}  // namespace tidings
