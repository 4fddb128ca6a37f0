#include "catalog/catalog.h"

#include <algorithm>
#include <future>
#include <utility>

#include "article/ascii.h"

namespace tidings {
namespace {

constexpr size_t kMostProblems = 100;

uint32_t asTime(int64_t seconds) { return static_cast<uint32_t>(std::clamp<int64_t>(seconds, 1, UINT32_MAX)); }

}  // namespace

Entry entryFor(const ArticleHead& head, Position position, size_t recordBytes) {
  Entry entry{};
  entry.id = head.id;
  entry.flags = static_cast<uint16_t>(head.flags);
  entry.arrival = asTime(head.arrivalMs / 1000);
  entry.date = asTime(head.date);
  entry.expires = head.expires == 0 ? 0 : asTime(head.expires);
  entry.position = position;
  entry.recordBytes = static_cast<uint32_t>(recordBytes);
  entry.size = head.size;
  return entry;
}

void Catalog::apply(const Record& record, Position position) {
  ByteReader reader(record.payload);
  switch (record.type) {
    case RecordType::commit:
      return;
    case RecordType::article: {
      const ArticleRecord article = ArticleRecord::decode(record.payload);
      recoverGroups(article);
      feeds.cover(article.sites);
      if (const Found earlier = history.find(article.head.id)) mark({earlier.sequence(), State::forgotten, 0});
      addArticle(article, position, recordSize(record.payload.size()));
      return;
    }
    case RecordType::groups:
      defineGroups(Definitions::decode(record.payload));
      return;
    case RecordType::sites:
      defineSites(Definitions::decode(record.payload));
      return;
    case RecordType::acknowledgement:
      talliedFeeds().acknowledge(reader.take<Acknowledgement>());
      return;
    case RecordType::marks:
      while (!reader.done()) mark(reader.take<Mark>());
      return;
    case RecordType::drop:
      talliedFeeds().discard(reader.take<Acknowledgement>());
      return;
    case RecordType::requeue: {
      const auto site = static_cast<uint32_t>(reader.take<uint64_t>());
      requeue(site, reader.takeArray<uint64_t>((record.payload.size() / sizeof(uint64_t)) - 1));
      return;
    }
    case RecordType::remembered:
      while (!reader.done()) remember(reader.take<Remembered>());
      return;
    case RecordType::moved:
      move(reader.take<ArticleHead>().sequence, position);
      return;
  }
  throw BadData("the log holds a kind of record that only a later release of Tidings knows");
}

// If the record that defined a group was lost to damage, the article's Xref still names it.
void Catalog::recoverGroups(const ArticleRecord& record) {
  const auto known = [this](const Link& link) {
    return link.group() < groups.size() && !groups.name(link.group()).empty();
  };
  if (std::ranges::all_of(record.links, known)) return;
  std::string_view xref = record.article;
  takeWord(xref);
  takeWord(xref);
  for (const Link& link : record.links) {
    const std::string_view place = takeWord(xref);
    if (!known(link)) groups.define({link.group(), std::string(place.substr(0, place.rfind(':'))), "y", 0});
  }
}

void Catalog::addArticle(const ArticleRecord& record, Position position, size_t recordBytes) {
  const ArticleHead& head = record.head;
  const Entry entry = entryFor(head, position, recordBytes);
  history.add(head.sequence, entry, record.links, record.sites);
  for (const Link& link : record.links) groups[link.group()].high = std::max(groups[link.group()].high, link.number());
  index(entry, record.links, head.sequence);
  totals.nextSequence = head.sequence + 1;
  totals.lastRun = std::max(totals.lastRun, head.run);
  if (!record.extras.empty()) obey(head, Extras::decode(record.extras));
}

void Catalog::obey(const ArticleHead& head, const Extras& extras) {
  if (extras.cancels != 0) mark({extras.cancels, State::cancelled});
  if (extras.cancelled) mark({head.sequence, State::cancelled});
  for (const EarlyKey& key : extras.keys) earlyKeys.add(key);
  if (!extras.blocks || history.find(*extras.blocks)) return;
  remember({head.sequence + 1, *extras.blocks, head.arrivalMs / 1000});
  mark({head.sequence + 1, State::cancelled});
}

void Catalog::remember(const Remembered& remembered) {
  Entry entry{};
  entry.id = remembered.id;
  entry.state = State::expired;
  entry.arrival = entry.date = asTime(remembered.arrival);
  entry.position = {0, 0};
  history.add(remembered.sequence, entry, {}, {});
  totals.nextSequence = remembered.sequence + 1;
}

void Catalog::index(const Entry& entry, std::span<const Link> links, uint64_t sequence) {
  if (!entry.stored()) return;
  for (const Link& link : links) {
    if (!link.gone()) groups[link.group()].articles.add(link.number(), sequence);
  }
  ++amountOf(entry).articles;
  amountOf(entry).bytes += entry.size;
  occupancy.add(entry, sequence);
}

void Catalog::defineGroups(const Definitions& definitions) {
  for (const Definition& definition : definitions.changes) groups.define(definition);
  groups.revision = definitions.revision;
}

void Catalog::defineSites(const Definitions& definitions) {
  for (const Definition& definition : definitions.changes) feeds.define(definition);
  feeds.revision = definitions.revision;
}

void Catalog::recountFeeds() {
  const std::vector<FeedCounts> counts = feeds.recount();
  for (uint32_t site = 0; site < counts.size(); ++site) feeds.setCounts(site, counts[site]);
}

void Catalog::requeue(uint32_t site, std::span<const uint64_t> sequences) {
  talliedFeeds().requeue(site, sequences);
  std::vector<uint64_t> sites;
  for (const uint64_t sequence : sequences) {
    const Found found = history.at(sequence);
    if (!found || !found->stored() || testBit(found.sites(), site)) continue;
    sites.assign(found.sites().begin(), found.sites().end());
    sites.resize(std::max(sites.size(), wordsFor(size_t{site} + 1)));
    setBit(sites, site);
    HistoryPage& page = history.pageOf(sequence);
    const uint32_t set = page.intern(sites);
    page.change(sequence).sites = set;
  }
}

void Catalog::mark(const Mark& mark) {
  const Found found = history.at(mark.sequence);
  if (!found || found->state == State::forgotten || (keepsBytes(mark.state) && found->state != State::live)) return;
  const bool bytesGo = found->stored() && !keepsBytes(mark.state);
  const std::vector<uint64_t> unsent = bytesGo ? talliedFeeds().drop(found) : std::vector<uint64_t>();
  HistoryPage& page = history.pageOf(mark.sequence);
  Entry& entry = page.change(mark.sequence);
  for (Link& link : page.changeLinks(entry)) {
    if (!link.gone() && (mark.state != State::live || link.group() == mark.group)) unlink(link);
  }
  if (mark.state == State::live) return;
  if (entry.stored()) amountOf(entry) = {amountOf(entry).articles - 1, amountOf(entry).bytes - entry.size};
  // Removing an article that has gone already erases its bytes, and leaves the reason that it went.
  const bool gone = entry.state == State::cancelled || entry.state == State::evicted ||
                    (entry.state == State::expired && entry.recordBytes != 0);
  if (!gone || mark.state != State::removed) entry.state = mark.state;
  if (mark.state == State::held) held = {held.articles + 1, held.bytes + entry.size};
  if (bytesGo) {
    entry.unsent = page.intern(unsent);
    occupancy.remove(entry);
  }
  if (mark.state == State::lost && mark.group == Mark::kOnReading) {
    report(segments_.pathOf(entry.position.segment) + " is damaged at byte " + std::to_string(entry.position.offset) +
           "; the article there is lost, and will be accepted if it is sent again");
  }
  if (mark.state == State::removed) occupancy.tainted.insert(entry.position.segment);
  if (mark.state != State::forgotten) return;
  history.ids().erase(entry.id, mark.sequence);
  if (mark.group == Mark::kByAge) totals.forgottenDate = std::max<int64_t>(totals.forgottenDate, entry.date);
}

void Catalog::unlink(Link& link) {
  Group& group = groups[link.group()];
  group.articles.erase(link.number());
  group.highestGone = std::max(group.highestGone, link.number());
  group.thinnedAt = ++totals.linksGone;
  link.groupAndGone |= Link::kGone;
}

void Catalog::move(uint64_t sequence, Position position) {
  const Found found = history.at(sequence);
  if (!found || !found->stored()) return;
  Entry& entry = history.pageOf(sequence).change(sequence);
  occupancy.remove(entry);
  occupancy.tainted.insert(entry.position.segment);
  entry.position = position;
  occupancy.add(entry, sequence);
}

// The two have nothing in common, so each gets a thread.
void Catalog::buildIndexes() {
  auto ofIds = std::async(std::launch::async, [this] { history.indexIds(); });
  for (const auto& [first, page] : std::as_const(history).pages()) {
    for (const Entry& entry : page.entries()) index(entry, page.linksOf(entry), page.sequenceOf(entry));
  }
  ofIds.get();
}

void Catalog::report(std::string problem) {
  if (problems.size() == kMostProblems) problems.erase(problems.begin());
  problems.push_back(std::move(problem));
}

}  // namespace tidings
