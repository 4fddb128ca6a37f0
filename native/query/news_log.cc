#include "query/news_log.h"

#include "site/naming.h"
#include "store/cursor.h"

namespace tidings {

// An article may name hundreds of groups, so a page ends early once it has this many links.
constexpr size_t kMostLinksInLogPage = 100'000;

LogPlace NewsLog::end() {
  return store_.read(
      [this](const ReadView& view) { return LogPlace{view.totals().nextSequence, refusals_.nextSerial(view)}; });
}

std::vector<std::pair<uint64_t, LogLine>> NewsLog::acceptedLines(std::span<const uint64_t> sequences) {
  std::vector<std::pair<uint64_t, LogLine>> lines;
  ArticleReader(store_).forEach(sequences, [&](const ArticleRecord& record) {
    const ArticleHead& head = record.head;
    const bool salvaged = (head.flags & ArticleHead::kSalvaged) != 0;
    LogLine line{Verdict::accepted,
                 std::string(findMessageId(record.article)),
                 salvaged ? "salvaged from a damaged batch" : Extras::decode(record.extras).note,
                 {head.arrivalMs, head.run, head.sysRevision, head.activeRevision, std::string(record.source)},
                 {},
                 {}};
    store_.readAhead([&](const ReadView& view) {
      line.links = linkNames(view, record.links);
      for (const std::string_view site : siteNames(view, policy_, record.sites)) line.sites.emplace_back(site);
    });
    lines.emplace_back(head.sequence, std::move(line));
  });
  return lines;
}

LogPage NewsLog::merge(LogPlace from, LogPlace end, size_t limit) {
  std::vector<uint64_t> sequences;
  size_t links = 0;
  Cursor::ofHistory(store_, from.sequence, end.sequence).forEach([&](const ReadView& /*view*/, const Found& found) {
    if (!found->stored()) return true;
    sequences.push_back(found.sequence());
    links += found.links().size();
    if (links >= kMostLinksInLogPage) limit = sequences.size();
    return sequences.size() < limit;
  });
  auto accepted = acceptedLines(sequences);
  std::vector<Event> refused = refusals_.read(from.serial, end.serial, limit);
  LogPage page;
  auto article = accepted.begin();
  auto refusal = refused.begin();
  while (page.lines.size() < limit && (article != accepted.end() || refusal != refused.end())) {
    if (refusal == refused.end() || (article != accepted.end() && article->first < refusal->beforeSequence)) {
      page.lines.push_back(std::move((article++)->second));
    } else {
      page.lines.push_back({refusal->verdict, refusal->id, refusal->detail, refusal->context, {}, {}});
      ++refusal;
    }
  }
  const uint64_t afterArticles = sequences.size() == limit ? sequences.back() + 1 : end.sequence;
  const uint64_t afterRefusals = refused.size() == limit ? refused.back().serial + 1 : end.serial;
  page.next = {article != accepted.end() ? article->first : afterArticles,
               refusal != refused.end() ? refusal->serial : afterRefusals};
  page.more = page.next.sequence < end.sequence || page.next.serial < end.serial;
  return page;
}

LogPage NewsLog::tail(size_t count) {
  const LogPlace last = end();
  const auto back = [count](uint64_t place) { return place - std::min<uint64_t>(place, count); };
  LogPage page = merge({back(last.sequence), back(last.serial)}, last, (2 * count) + 1);
  if (page.lines.size() > count) page.lines.erase(page.lines.begin(), page.lines.end() - static_cast<ptrdiff_t>(count));
  return page;
}

}  // namespace tidings
