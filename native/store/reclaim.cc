#include "store/reclaim.h"

#include <algorithm>
#include <set>

namespace tidings {

constexpr uint64_t kBatchBytes = uint64_t{64} << 20;  // copied before the segments that they came from are deleted

void Reclaimer::deleteDead() {
  const auto alone = store_.steadyFiles();
  const uint32_t firstNeeded = store_.firstReplayed();
  std::map<uint32_t, uint64_t> dead = store_.segments().sizes();
  std::set<uint32_t> unsynced;  // a run that failed may have deleted these without making sure of it
  store_.view([&](Store::Access& catalog) {
    for (const uint32_t number : catalog->occupancy.tainted) {
      if (number < firstNeeded && !dead.contains(number)) unsynced.insert(number);
    }
    return std::erase_if(dead, [&](const auto& segment) {
      return segment.first >= firstNeeded || catalog->occupancy.of(segment.first).liveBytes > 0;
    });
  });
  if (dead.empty() && unsynced.empty()) return;
  uint64_t bytes = 0;
  for (const auto& [number, size] : dead) {
    store_.segments().remove(number);
    unsynced.insert(number);
    bytes += size;
  }
  reclaimed_ += bytes - std::min(bytes, std::exchange(copied_, 0));
  store_.segments().syncFolder();
  const Store::Access catalog(store_);
  for (const uint32_t number : unsynced) catalog->occupancy.tainted.erase(number);
}

// The sparsest come first, and only as many as bring the log down to a quarter more than its articles.
std::vector<Reclaimer::Victim> Reclaimer::chooseVictims(bool freedSome) {
  const uint64_t shortfall = store_.room().shortfall;
  std::vector<Victim> all;
  for (const auto& [number, size] : store_.segments().sizes()) all.push_back({number, size});
  uint64_t logBytes = 0;
  uint64_t recordBytes = 0;
  const uint64_t articleBytes = store_.view([&](Store::Access& catalog) {
    for (Victim& one : all) {
      one.liveBytes = std::min(catalog->occupancy.of(one.number).liveBytes, one.size);
      one.tainted = catalog->occupancy.tainted.contains(one.number);
      logBytes += one.size;
      recordBytes += one.liveBytes;
    }
    return catalog->live.bytes + catalog->held.bytes;
  });
  if (!freedSome && !all.back().tainted) all.pop_back();
  const uint64_t goal = std::min(std::max(recordBytes + (recordBytes / 10), articleBytes + (articleBytes / 4)),
                                 logBytes - std::min(logBytes, shortfall));

  std::ranges::sort(all, [](const Victim& a, const Victim& b) { return a.liveBytes * b.size < b.liveBytes * a.size; });
  std::vector<Victim> victims;
  for (const Victim& one : all) {
    const uint64_t waste = one.size - one.liveBytes;
    const bool worthCopying = logBytes > goal && waste > one.size / 20 && waste > 1024;
    if (one.liveBytes > 0 && !one.tainted && !worthCopying) continue;
    victims.push_back(one);
    logBytes -= waste;
  }
  return victims;
}

void Reclaimer::run(bool freedSome) {
  deleteDead();
  const std::vector<Victim> victims = chooseVictims(freedSome);
  if (victims.empty()) return;
  const uint32_t last = std::ranges::max(victims, {}, &Victim::number).number;
  if (last >= store_.log().end().segment) store_.log().roll();
  if (last >= store_.firstReplayed()) store_.checkpoint();
  deleteDead();

  const Budget budget = store_.space().budget();
  for (size_t first = 0, end = 0; first < victims.size(); first = end) {
    relay_.progress.set(Stage::reclaim, first, victims.size());
    const uint64_t spare = store_.room().freeBytes * 3 / 4;
    const uint64_t most =
        std::min({kBatchBytes, spare / 2, budget.maxSpoolBytes > 0 ? budget.maxSpoolBytes / 32 : spare});
    if (victims[first].liveBytes > spare)
      throw TryLater("there is too little room to compact the log; free some space");
    uint64_t bytes = victims[end++].liveBytes;
    while (end < victims.size() && (bytes += victims[end].liveBytes) <= most) ++end;
    evacuate(std::span(victims).subspan(first, end - first));
    deleteDead();
  }
}

void Reclaimer::evacuate(std::span<const Victim> victims) {
  std::set<uint32_t> numbers;
  uint64_t from = UINT64_MAX;
  uint64_t to = 0;
  store_.view([&](Store::Access& catalog) {
    for (const Victim& victim : victims) {
      const SegmentUse use = catalog->occupancy.of(victim.number);
      numbers.insert(victim.number);
      from = std::min(from, use.from);
      to = std::max(to, use.to);
    }
    return true;
  });
  ArticleReader reader(store_);
  std::vector<uint64_t> sequences;
  for (; from < to; store_.giveWay()) {
    sequences.clear();
    const uint64_t next = std::min(to, History::firstOfPage(from) + HistoryPage::kSlots);
    Store::Access(store_)->history.forEach(std::exchange(from, next), next, [&](const Found& found) {
      if (found->stored() && numbers.contains(found->position.segment)) sequences.push_back(found.sequence());
      return true;
    });
    for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
      if (relay_.closing) throw TryLater("the site was closed during the run");
      const std::span<const ArticleRecord> records = reader.read(unread);
      store_.awaitRoom();
      Store::Access catalog(store_);
      for (const ArticleRecord& record : records) {
        catalog.move(record);
        copied_ += recordSize(record.payload.size());
      }
    }
  }
}

}  // namespace tidings
