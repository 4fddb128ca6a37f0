#include "query/bulk_removal.h"

#include <map>

#include "article/header_text.h"
#include "article/poster.h"
#include "policy/sys.h"
#include "query/received_article.h"
#include "store/cursor.h"

namespace tidings {
namespace {

constexpr size_t kRemovalExamples = 20;
constexpr size_t kRemovalStep = 1024;

class RemovalMatcher {
 public:
  explicit RemovalMatcher(const RemovalTerms& terms) : groups_(requirePatterns(terms.groups)), filters_(terms.filters) {
    if (terms.poster) poster_.emplace(trim(*terms.poster), true);
    if (!poster_ && filters_.all.empty()) throw BadRequest("name a poster, a Path entry or a filter");
  }

  // Articles must come in order, since a filter may count them.
  bool matches(const ArticleRecord& record) {
    article_.read(record);
    if (!ngmatch(groups_, article_.headers.groups()).yes || (poster_ && !isByPoster(*poster_))) return false;
    Suspicion suspicion;
    return std::ranges::all_of(filters_.all, [&](Filter& filter) {
      return filter.suspects(article_.bytes, article_.headers, suspicion) &&
             filter.confirms(suspicion, record.head.arrivalMs);
    });
  }

 private:
  [[nodiscard]] bool isByPoster(const Glob& poster) const {
    const std::string_view from = article_.headers[Field::from];
    if (poster.matches(addressIn(from)) || poster.matches(from)) return true;
    if (isFoldedOrEncoded(from) && poster.matches(readableText(from))) return true;
    const std::string_view account = postingAccount(article_.bytes);
    return !account.empty() && poster.matches(account);
  }

  Patterns groups_;
  Filters filters_;
  std::optional<Glob> poster_;
  ReceivedArticle article_;
};

void inSteps(std::span<const uint64_t> sequences, const auto& step) {
  for (size_t at = 0; at < sequences.size(); at += kRemovalStep)
    step(sequences.subspan(at, std::min(kRemovalStep, sequences.size() - at)));
}

void countByGroup(Store& store, RemovalPlan& plan) {
  std::map<std::string, uint64_t> counts;
  inSteps(plan.sequences, [&](std::span<const uint64_t> some) {
    store.readAhead([&](const ReadView& view) {
      for (const uint64_t sequence : some) {
        const Found found = view.at(sequence);
        if (!found || !found->stored()) continue;
        if (view.isQueuedAnywhere(found)) ++plan.queued;
        for (const Link& link : found.links()) {
          if (!link.gone()) ++counts[std::string(view.groups().name(link.group()))];
        }
      }
    });
  });
  plan.groups.assign(counts.begin(), counts.end());
  std::ranges::stable_sort(plan.groups, std::greater(), &std::pair<std::string, uint64_t>::second);
}

void addExamples(Store& store, RemovalPlan& plan) {
  std::vector<uint64_t> chosen(std::min(plan.sequences.size(), kRemovalExamples));
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = plan.sequences[i * plan.sequences.size() / chosen.size()];
  ArticleReader(store).forEach(chosen, [&plan](const ArticleRecord& record) {
    const auto shown = [&record](std::string_view name) {
      return std::string(findHeader(record.article, name).substr(0, 250));
    };
    plan.examples.push_back({shown("Message-ID"), shown("From"), shown("Subject")});
  });
}

}  // namespace

RemovalPlan planRemoval(Store& store, const RemovalTerms& terms) {
  RemovalMatcher matcher(terms);
  RemovalPlan plan;
  store.read([&](const ReadView& view) {
    plan.end = std::min(terms.end, view.totals().nextSequence);
    plan.stored = view.live().articles + view.held().articles;
  });
  const auto inTime = [&terms](const ReadView& /*view*/, const Found& found) {
    return found->arrival >= terms.sinceMs / 1000 && int64_t{found->arrival} * 1000 < terms.untilMs;
  };
  Cursor cursor = Cursor::ofHistory(store, 0, plan.end);
  for (auto records = cursor.nextArticles(inTime); !records.empty(); records = cursor.nextArticles(inTime)) {
    for (const ArticleRecord& record : records) {
      if (matcher.matches(record)) plan.sequences.push_back(record.head.sequence);
    }
  }
  countByGroup(store, plan);
  addExamples(store, plan);
  return plan;
}

uint64_t removeArticles(Store& store, EventLog& remarks, std::span<const uint64_t> sequences, std::string_view remark) {
  uint64_t removed = 0;
  ArticleReader reader(store);
  inSteps(sequences, [&](std::span<const uint64_t> some) {
    std::vector<std::pair<uint64_t, std::string>> articles;
    reader.forEach(some, [&articles](const ArticleRecord& record) {
      articles.emplace_back(record.head.sequence, findHeader(record.article, "Message-ID"));
    });
    store.write([&](Transaction& transaction) {
      std::vector<Mark> marks;
      for (const auto& [sequence, id] : articles) {
        const Found found = transaction.at(sequence);
        if (!found || !found->stored()) continue;
        marks.emplace_back(sequence, State::removed);
        remarks.note(transaction, Verdict::unwanted, found->id, id, remark);
      }
      if (!marks.empty()) transaction.mark(marks);
      remarks.flush(transaction, 0, "");
      removed += marks.size();
    });
  });
  return removed;
}

}  // namespace tidings
