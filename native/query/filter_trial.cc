#include "query/filter_trial.h"

#include <numeric>

#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {

constexpr size_t kHitsShown = 20;

FilterTrial tryFilter(Store& store, const FilterRule& rule, uint64_t count) {
  Filter filter(rule);
  const uint64_t end = store.read([](const ReadView& view) { return view.totals().nextSequence; });
  std::vector<uint64_t> sequences(std::min(count, end));
  std::iota(sequences.begin(), sequences.end(), end - sequences.size());
  FilterTrial trial;
  ArticleReader(store).forEach(sequences, [&](const ArticleRecord& record) {
    const StoredRouting stored(record);
    Suspicion suspicion;
    ++trial.tried;
    if (!filter.suspects(record.article, stored.headers, suspicion) ||
        !filter.confirms(suspicion, record.head.arrivalMs) || ++trial.hits > kHitsShown) {
      return;
    }
    trial.first.push_back({std::string(stored.headers[Field::messageId]),
                           std::string(stored.headers[Field::subject].substr(0, 200)),
                           filter.complaint(record.article, stored.headers)});
  });
  return trial;
}

}  // namespace tidings
