#include "query/group_controls.h"

#include "store/article_reader.h"

namespace tidings {

constexpr size_t kMostControlsAtOnce = 200;

// It stops at what is not durable rather than ask for a sync, since it is polled while articles pour in.
GroupControls findGroupControls(Relay& relay, uint64_t from) {
  GroupControls found;
  std::vector<uint64_t> sequences;
  {
    const Store::Access catalog(relay.store);
    const Position durable = relay.store.log().durable();
    const uint64_t end = catalog->totals.nextSequence;
    found.next = std::min(end, from + HistoryPage::kSlots);
    found.more = found.next < end;
    catalog->history.forEach(from, found.next, [&](const Found& one) {
      if (one->position >= durable || sequences.size() == kMostControlsAtOnce) {
        found.next = one.sequence();
        found.more = one->position < durable;
        return false;
      }
      if ((one->flags & ArticleHead::kGroupControl) != 0) sequences.push_back(one.sequence());
      return true;
    });
  }
  ArticleReader reader(relay.store);
  std::span<const uint64_t> unread = sequences;
  for (const ArticleRecord& record : reader.read(unread))
    found.messages.push_back({record.head.sequence, std::string(record.source), std::string(record.article)});
  if (!unread.empty()) found.next = unread.front();
  found.more |= !unread.empty();
  return found;
}

}  // namespace tidings
