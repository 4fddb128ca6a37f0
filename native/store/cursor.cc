#include "store/cursor.h"

namespace tidings {

Cursor Cursor::ofHistory(Store& store, uint64_t from, uint64_t to) {
  const uint64_t end = store.read([](const ReadView& view) { return view.totals().nextSequence; });
  return {store, Over::history, 0, from, std::min(to, end)};
}

Cursor Cursor::ofFeed(Store& store, uint32_t site) {
  const auto [from, end] = store.read([site](const ReadView& view) {
    const Found oldest = view.oldestQueued(site);
    return std::pair(oldest ? oldest.sequence() : view.totals().nextSequence, view.totals().nextSequence);
  });
  return {store, Over::feed, site, from, end};
}

Cursor Cursor::ofGroup(Store& store, uint32_t group, uint64_t from, uint64_t to) {
  const uint64_t high = store.read([group](const ReadView& view) { return view.groups()[group].high; });
  return {store, Over::group, group, from, std::max(from, std::min(to, high + 1))};
}

}  // namespace tidings
