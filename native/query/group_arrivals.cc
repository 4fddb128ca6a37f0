#include "query/group_arrivals.h"

#include <unordered_map>

#include "store/follower.h"

namespace tidings {

constexpr int kMostArrivalSteps = 64;
// The server writes a row for each, on its event loop.
constexpr size_t kMostArrivalGroups = 2000;

GroupArrivals countGroupArrivals(Store& store, uint64_t from) {
  GroupArrivals arrivals;
  std::unordered_map<uint32_t, size_t> places;
  const auto count = [&](const ReadView& view, const Found& one) {
    if ((one->flags & ArticleHead::kImported) != 0 || one->linkCount == 0) return true;
    const int64_t periodMs = int64_t{one->arrival - (one->arrival % GroupArrivals::kPeriodSeconds)} * 1000;
    arrivals.more = !places.empty() && (periodMs != arrivals.periodMs || places.size() >= kMostArrivalGroups);
    if (arrivals.more) return false;
    arrivals.periodMs = periodMs;
    for (const Link& link : one.links()) {
      const auto [place, added] = places.try_emplace(link.group(), arrivals.counts.size());
      if (added) arrivals.counts.push_back({std::string(view.groups().name(link.group()))});
      ++arrivals.counts[place->second].articles;
      arrivals.counts[place->second].bytes += one->size;
    }
    return true;
  };
  Follower follower(store, from);
  for (int steps = 1; !arrivals.more && follower.step(count); ++steps) arrivals.more = steps == kMostArrivalSteps;
  arrivals.next = follower.position();
  return arrivals;
}

}  // namespace tidings
