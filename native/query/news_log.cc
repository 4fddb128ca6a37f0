#include "query/news_log.h"

#include "site/naming.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

LogPlace endOfLog(Relay& relay) {
  return relay.store.view(
      [&relay](Store::Access& catalog) { return LogPlace{catalog->totals.nextSequence, relay.refusals.nextSerial()}; });
}

std::vector<uint64_t> storedFrom(Relay& relay, uint64_t from, uint64_t to, size_t limit) {
  std::vector<uint64_t> sequences;
  while (from < to && sequences.size() < limit) {
    const uint64_t next = std::min(to, History::firstOfPage(from) + HistoryPage::kSlots);
    Store::Access(relay.store)->history.forEach(from, next, [&](const Found& found) {
      if (found->stored()) sequences.push_back(found.sequence());
      return sequences.size() < limit;
    });
    from = next;
  }
  return sequences;
}

std::vector<std::pair<uint64_t, LogLine>> acceptedLines(Relay& relay, std::span<const uint64_t> sequences) {
  std::vector<std::pair<uint64_t, LogLine>> lines;
  ArticleReader reader(relay.store);
  while (!sequences.empty()) {
    const std::span<const ArticleRecord> records = reader.read(sequences);
    const Store::Access catalog(relay.store);
    for (const ArticleRecord& record : records) {
      const ArticleHead& head = record.head;
      const std::vector<std::string_view> sites = siteNames(*catalog, relay.policy, record.sites);
      lines.emplace_back(
          head.sequence,
          LogLine{Verdict::accepted,
                  std::string(findMessageId(record.article)),
                  (head.flags & ArticleHead::kSalvaged) != 0 ? "salvaged from a damaged batch"
                                                             : Extras::decode(record.extras).note,
                  {head.arrivalMs, head.run, head.sysRevision, head.activeRevision, std::string(record.source)},
                  linkNames(*catalog, record.links),
                  {sites.begin(), sites.end()}});
    }
  }
  return lines;
}

LogPage merge(Relay& relay, LogPlace from, LogPlace end, size_t limit) {
  const std::vector<uint64_t> sequences = storedFrom(relay, from.sequence, end.sequence, limit);
  auto accepted = acceptedLines(relay, sequences);
  std::vector<Refusal> refused = relay.refusals.read(from.serial, end.serial, limit);
  LogPage page;
  auto article = accepted.begin();
  auto refusal = refused.begin();
  while (page.lines.size() < limit && (article != accepted.end() || refusal != refused.end())) {
    if (refusal == refused.end() || (article != accepted.end() && article->first < refusal->beforeSequence)) {
      page.lines.push_back(std::move((article++)->second));
    } else {
      page.lines.push_back({refusal->verdict, refusal->id, refusal->detail, refusal->occasion, {}, {}});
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

}  // namespace

LogPage readLog(Relay& relay, LogPlace from, size_t limit) { return merge(relay, from, endOfLog(relay), limit); }

LogPage readLogTail(Relay& relay, size_t count) {
  const LogPlace end = endOfLog(relay);
  const auto back = [count](uint64_t place) { return place - std::min<uint64_t>(place, count); };
  LogPage page = merge(relay, {back(end.sequence), back(end.serial)}, end, (2 * count) + 1);
  if (page.lines.size() > count) page.lines.erase(page.lines.begin(), page.lines.end() - static_cast<ptrdiff_t>(count));
  return page;
}

}  // namespace tidings
