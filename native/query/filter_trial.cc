#include "query/filter_trial.h"

#include <numeric>

#include "query/received_article.h"
#include "store/article_reader.h"

namespace tidings {

constexpr size_t kHitsShown = 20;

FilterTrial tryFilter(Store& store, const FilterRule& rule, uint64_t count) {
  Filter filter(rule);
  const uint64_t end = store.read([](const ReadView& view) { return view.totals().nextSequence; });
  std::vector<uint64_t> sequences(std::min(count, end));
  std::iota(sequences.begin(), sequences.end(), end - sequences.size());
  FilterTrial trial;
  ReceivedArticle article;
  ArticleReader(store).forEach(sequences, [&](const ArticleRecord& record) {
    article.read(record);
    Suspicion suspicion;
    ++trial.tried;
    if (!filter.suspects(article.bytes, article.headers, suspicion) ||
        !filter.confirms(suspicion, record.head.arrivalMs) || ++trial.hits > kHitsShown) {
      return;
    }
    trial.first.push_back({std::string(article.headers[Field::messageId]),
                           std::string(article.headers[Field::subject].substr(0, 200)),
                           filter.complaint(article.bytes, article.headers)});
  });
  return trial;
}

}  // namespace tidings
