#include "query/named_revisions.h"

#include "store/cursor.h"

namespace tidings {

// Revisions only rise, so the oldest article has the oldest.
uint32_t oldestSysRevision(Store& store) {
  const uint32_t inForce = store.read([](const ReadView& view) { return view.sysRevision(); });
  Cursor cursor = Cursor::ofHistory(store);
  const auto records = cursor.nextArticles([](const ReadView& /*view*/, const Found& /*found*/) { return true; });
  return records.empty() ? inForce : records.front().head.sysRevision;
}

}  // namespace tidings
