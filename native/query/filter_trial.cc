#include "query/filter_trial.h"

#include <numeric>

#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {

constexpr size_t kHitsShown = 20;

FilterTrial tryFilter(Relay& relay, const FilterRule& rule, uint64_t count) {
  Filter filter(rule);
  const uint64_t end = relay.store.view([](Store::Access& catalog) { return catalog->totals.nextSequence; });
  std::vector<uint64_t> sequences(std::min(count, end));
  std::iota(sequences.begin(), sequences.end(), end - sequences.size());
  FilterTrial trial;
  ArticleReader reader(relay.store);
  for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
    for (const ArticleRecord& record : reader.read(unread)) {
      const StoredRouting stored(record);
      Suspicion suspicion;
      ++trial.tried;
      if (!filter.suspects(record.article, stored.headers, suspicion) ||
          !filter.confirms(suspicion, record.head.arrivalMs) || ++trial.hits > kHitsShown) {
        continue;
      }
      trial.first.push_back({std::string(stored.headers[Field::messageId]),
                             std::string(stored.headers[Field::subject].substr(0, 200)),
                             filter.complaint(record.article, stored.headers)});
    }
  }
  return trial;
}

}  // namespace tidings
