#include "catalog/page_rebuild.h"

#include "log/segment_scan.h"

namespace tidings {
namespace {

struct Salvaged {
  Entry entry;
  std::vector<Link> links;
  std::vector<uint64_t> sites;
};

// By sequence number. Of several copies, the last is the one that history pointed to.
std::map<uint64_t, Salvaged> salvage(const Segments& segments, const LoadedCheckpoint& loaded) {
  std::map<uint64_t, Salvaged> found;
  const auto visit = [&](const Record& record, Position position) {
    if (position >= loaded.position || !record.holdsArticle()) return;
    const ArticleRecord article = ArticleRecord::decode(record.payload);
    const uint64_t sequence = article.head.sequence;
    const auto page =
        std::ranges::find(loaded.damagedPages, History::firstOfPage(sequence), &LoadedCheckpoint::DamagedPage::first);
    if (page == loaded.damagedPages.end()) return;
    Salvaged one{entryFor(article.head, position, recordSize(record.payload.size())),
                 {article.links.begin(), article.links.end()},
                 {article.sites.begin(), article.sites.end()}};
    one.entry.slot = static_cast<uint16_t>(sequence - page->first);
    one.entry.state = HistoryPage::stateIn(page->summary, one.entry.slot);
    for (Link& link : one.links) link.groupAndGone |= one.entry.state == State::live ? 0 : Link::kGone;
    found[sequence] = std::move(one);
  };
  for (const uint32_t number : segments.list()) {
    SegmentScan scan(segments, number);
    scan.walk(kFirstRecordOffset, scan.size(), visit, [](uint32_t /*from*/, uint32_t /*to*/) {});
  }
  return found;
}

}  // namespace

std::string rebuildPages(const Segments& segments, const LoadedCheckpoint& loaded, Catalog& catalog) {
  const std::map<uint64_t, Salvaged> found = salvage(segments, loaded);
  for (const auto& [sequence, one] : found) catalog.history.pageOf(sequence).add(one.entry, one.links, one.sites);
  catalog.buildIndexes();
  catalog.recountFeeds();
  // An ID that had been forgotten may have been accepted again since.
  for (const auto& item : found) {
    const Entry& entry = item.second.entry;
    const auto isAnother = [&](uint64_t other) {
      return other > item.first && catalog.history.at(other)->id == entry.id;
    };
    if (!entry.stored() && catalog.history.ids().find(entry.id, isAnother) != 0)
      catalog.mark({item.first, State::forgotten, 0});
  }
  return std::to_string(loaded.damagedPages.size()) + " damaged pages of history were rebuilt from the log, with " +
         std::to_string(found.size()) + " entries; IDs there whose records had been deleted are no longer remembered";
}

}  // namespace tidings
