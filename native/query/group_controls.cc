#include "query/group_controls.h"

#include "store/follower.h"

namespace tidings {

constexpr size_t kMostControlsAtOnce = 200;
constexpr int kMostSteps = 16;
constexpr size_t kMostControlBytes = size_t{512} << 10;

GroupControls findGroupControls(Store& store, uint64_t from) {
  GroupControls found;
  std::vector<uint64_t> sequences;
  size_t bytes = 0;
  const auto take = [&](const ReadView& /*view*/, const Found& one) {
    if ((one->flags & ArticleHead::kGroupControl) == 0) return true;
    found.more = sequences.size() == kMostControlsAtOnce || bytes >= kMostControlBytes;
    if (found.more) return false;
    sequences.push_back(one.sequence());
    bytes += one->size;
    return true;
  };
  Follower follower(store, from);
  for (int steps = 1; !found.more && follower.step(take); ++steps) found.more = steps == kMostSteps;
  found.next = follower.position();
  ArticleReader(store).forEach(sequences, [&found](const ArticleRecord& record) {
    found.messages.push_back({record.head.sequence, std::string(record.source), std::string(record.article)});
  });
  return found;
}

}  // namespace tidings
