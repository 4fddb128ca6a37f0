#include "nntp/column.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "article/xref.h"
#include "policy/glob.h"
#include "query/overview.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

constexpr size_t kArticlesAtOnce = 256;
constexpr size_t kOverviewBytesAtOnce = size_t{64} << 10;

// This is asked of every overview that is sent, so it looks at eight bytes at a time. An overview has tabs.
size_t lastTabIn(std::string_view overview) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  size_t end = overview.size();
  for (; end >= sizeof kOnes; end -= sizeof kOnes) {
    const uint64_t word = load<uint64_t>(&overview[end - sizeof kOnes]) ^ (kOnes * '\t');
    if (((word - kOnes) & ~word & (kOnes << 7)) != 0) break;
  }
  return overview.substr(0, end).rfind('\t');
}

// Makes the lines of one column.
class ColumnLines {
 public:
  ColumnLines(const Column& column, const Grant& grant)
      : field_(column.field),
        whole_(field_ == ":overview"),
        place_(overviewPlaceOf(field_)),
        grant_(grant),
        hasXref_(whole_ || equalsIgnoringCase(field_, "Xref")),
        site_(column.site) {
    if (!column.wildmat.empty()) filter_.emplace(column.wildmat, false, Dialect::search);
  }

  [[nodiscard]] bool isInOverview() const { return whole_ || place_; }
  [[nodiscard]] std::optional<size_t> place() const { return place_; }

  // Returns what it was made from until the next call: the overview, if the column is in that.
  std::string_view addFromArticle(uint64_t number, std::string_view article) {
    made_.clear();
    if (isInOverview()) {
      appendOverview(made_, article);
      add(number, place_ ? overviewField(made_, *place_) : made_);
    } else {
      appendUnfolded(made_, findHeader(article, field_));
      add(number, made_);
    }
    return made_;
  }

  void add(uint64_t number, std::string_view value) {
    if (hasXref_) value = withOwnXref(value);
    if (filter_ && !filter_->matches(value)) return;
    std::array<char, 24> start{};
    char* end = std::to_chars(start.data(), &start.back(), number).ptr;
    lines.append(std::string_view(start.data(), put(end, whole_ ? "\t" : " "))).append(value).append("\r\n", 2);
  }

  std::string lines;

 private:
  // Xref ends an overview. With one link, it names only the group that is being read.
  std::string_view withOwnXref(std::string_view value) {
    const size_t start = whole_ ? std::min(lastTabIn(value) + std::string_view("\tXref: ").size(), value.size()) : 0;
    const std::string_view xref = value.substr(start);
    if (xrefNames(xref, site_) && (!grant_.limited() || xref.find(' ') == xref.rfind(' '))) return value;
    edited_.assign(value.substr(0, start)).append(grant_.ownXref(xref));
    renameXrefAt(edited_, start, site_);
    return edited_;
  }

  const std::string_view field_;
  const bool whole_;
  const std::optional<size_t> place_;
  const Grant& grant_;
  const bool hasXref_;
  const std::string_view site_;
  std::optional<Glob> filter_;
  std::string edited_;
  std::string made_;
};

// Sends a column for a group, in steps. Each step asks the catalog which articles there are, and ends once it has
// made enough to wait for the reader. So the cache cannot bring back an article that has gone.
class ColumnSender {
 public:
  ColumnSender(ReaderReply& reply, Store& store, OverviewCache& cache, const Grant& grant, uint32_t group,
               bool judgeEach, const Column& column)
      : reply_(reply),
        store_(store),
        cache_(cache),
        grant_(grant),
        group_(group),
        judgeEach_(judgeEach),
        column_(column, grant),
        usesCache_(!judgeEach && column_.isInOverview()),
        reader_(store, ArticleReader::Use::bulk) {}

  void send(NumberRange range) {
    while (lookUp(range)) {
      size_t done = 0;
      for (made_ = 0; done < numbers_.size() && made_ < kOverviewBytesAtOnce;) {
        const size_t cached = usesCache_ ? sendCached(done) : 0;
        done += cached > 0 ? cached : sendFromLog(done);
      }
      range.from = numbers_[done - 1] + 1;
    }
  }

 private:
  // Returns whether there are any.
  bool lookUp(NumberRange range) {
    if (range.from > range.to) return false;
    sequences_.clear();
    store_.readAhead([&](const ReadView& view) {
      const Group& group = view.groups()[group_];
      numbers_ = group.articles.from(range.from, std::min<uint64_t>(range.to - range.from + 1, kArticlesAtOnce));
      numbers_.erase(group.active() ? std::ranges::upper_bound(numbers_, range.to) : numbers_.begin(), numbers_.end());
      for (const uint64_t number : numbers_) sequences_.push_back(group.articles.find(number).value_or(0));
    });
    return !numbers_.empty();
  }

  // These two start at that place in the step, and return how many articles they have dealt with.
  size_t sendCached(size_t first) {
    values_.clear();
    const size_t count =
        cache_.copy(std::span(sequences_).subspan(first), column_.place(), values_, kOverviewBytesAtOnce - made_);
    std::string_view rest = values_;
    for (const uint64_t number : std::span(numbers_).subspan(first, count)) column_.add(number, takeUntil(rest, '\n'));
    passOn();
    return count;
  }

  size_t sendFromLog(size_t first) {
    std::span<const uint64_t> wanted = std::span(sequences_).subspan(first);
    if (usesCache_) wanted = wanted.first(cache_.countMissing(wanted));
    reader_.start(wanted);
    const std::span<const ArticleRecord> records = reader_.next();
    if (usesCache_) cache_.noteMisses(records.size());
    for (const ArticleRecord& record : records) {
      if (judgeEach_ && !grant_.shows(record.article)) continue;
      const std::string_view made = column_.addFromArticle(numberIn(record.links, group_), record.article);
      if (usesCache_) cache_.add(record.head.sequence, made);
      passOn();
    }
    return wanted.size() - reader_.unread();
  }

  void passOn() {
    made_ += column_.lines.size();
    reply_.addLines(column_.lines);
    column_.lines.clear();
  }

  ReaderReply& reply_;
  Store& store_;
  OverviewCache& cache_;
  const Grant& grant_;
  const uint32_t group_;
  const bool judgeEach_;
  ColumnLines column_;
  const bool usesCache_;
  ArticleReader reader_;
  std::vector<uint64_t> numbers_;
  std::vector<uint64_t> sequences_;
  std::string values_;
  size_t made_ = 0;  // bytes of lines in this step
};

}  // namespace

void sendColumn(ReaderReply& reply, Store& store, OverviewCache& cache, const Grant& grant, std::string_view group,
                NumberRange range, const Column& column) {
  const std::optional<uint32_t> id = store.read([&](const ReadView& view) {
    const auto found = view.groups().findActive(group);
    if (found) range.to = std::min({range.to, kHighestOnWire, view.groups()[*found].high});
    return found;
  });
  if (id) ColumnSender(reply, store, cache, grant, *id, grant.judgesEachArticleIn(group), column).send(range);
}

std::string lineOf(const Grant& grant, uint64_t number, std::string_view article, const Column& column) {
  ColumnLines one(column, grant);
  one.addFromArticle(number, article);
  return one.lines;
}

}  // namespace tidings
