// Finds stored articles by poster, Path entry or filter, and removes those that were found.
#pragma once

#include "policy/filter.h"
#include "site/event_log.h"
#include "store/store.h"

namespace tidings {

// An article must meet all that is given.
struct RemovalTerms {
  std::optional<std::string> poster;  // a pattern for From, its address, or the posting account
  std::vector<FilterRule> filters;
  std::string groups = "all";
  int64_t sinceMs = 0;  // of arrival
  int64_t untilMs = INT64_MAX;
  uint64_t end = UINT64_MAX;  // a sequence number: later articles are not looked at
};

struct RemovalPlan {
  struct Example {
    std::string id;
    std::string from;
    std::string subject;
  };

  std::vector<uint64_t> sequences;
  uint64_t end = 0;
  uint64_t stored = 0;  // articles on the whole site
  uint64_t queued = 0;  // of those found, how many a feed still waits for
  std::vector<std::pair<std::string, uint64_t>> groups;
  std::vector<Example> examples;  // spread over all that were found
};

// Changes nothing. Throws BadRequest.
RemovalPlan planRemoval(Store& store, const RemovalTerms& terms);

// Puts the remark in the trace of each. Returns how many were still there.
uint64_t removeArticles(Store& store, EventLog& remarks, std::span<const uint64_t> sequences, std::string_view remark);

}  // namespace tidings
