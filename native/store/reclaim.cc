#include "store/reclaim.h"

#include <algorithm>
#include <set>

#include "store/cursor.h"

namespace tidings {

constexpr uint64_t kBatchBytes = uint64_t{64} << 20;  // copied before the segments that they came from are deleted

void Reclaimer::deleteDead() {
  const std::scoped_lock alone(store_.deleting_);
  const uint32_t firstNeeded = store_.firstReplayed_;
  std::map<uint32_t, uint64_t> dead = store_.segments_.sizes();
  store_.read([&](const ReadView& /*view*/) {
    std::erase_if(dead, [&](const auto& segment) {
      return segment.first >= firstNeeded || store_.catalog_->occupancy.of(segment.first).liveBytes > 0;
    });
  });
  uint64_t bytes = 0;
  for (const auto& [number, size] : dead) {
    store_.space_.noteDeleted(number, size);
    store_.segments_.remove(number);
    bytes += size;
  }
  if (bytes > 0) reclaimed_ += bytes - std::min(bytes, std::exchange(copied_, 0));
  store_.segments_.syncRemovals();
}

Reclaimer::Survey Reclaimer::survey(Store& store) {
  store.awaitDurable();
  Survey now{store.room(), {}};
  for (const auto& [number, size] : store.segments_.sizes()) now.segments.push_back({number, size});
  store.read([&](const ReadView& /*view*/) {
    const Occupancy& occupancy = store.catalog_->occupancy;
    for (Segment& one : now.segments) {
      one.liveBytes = std::min(occupancy.of(one.number).liveBytes, one.size);
      one.tainted = occupancy.tainted.contains(one.number);
    }
  });
  return now;
}

Room Reclaimer::roomAfter(Store& store, const Survey& before, const Budget& budget,
                          const std::map<uint32_t, uint64_t>& freed, uint64_t takenBytes) {
  uint64_t won = 0;
  for (Segment one : before.segments) {
    if (const auto part = freed.find(one.number); part != freed.end())
      one.liveBytes -= std::min(one.liveBytes, part->second);
    if (one.mustGo() || one.worthCopying()) won += one.waste();
  }
  won = std::min(won, before.room.logBytes);
  const uint64_t freeBytes = before.room.freeBytes + before.room.pinnedBytes + won;
  return store.space_.project(budget, before.room.logBytes - won, freeBytes - std::min(freeBytes, takenBytes));
}

// The sparsest come first, and only as many as bring the log down to a quarter more than its articles.
// Copying out of a segment that a snapshot links to would use up disk and give none back, so only the cap calls for it.
std::vector<Reclaimer::Segment> Reclaimer::chooseVictims(bool freedSome) {
  auto [room, all] = survey(store_);
  const uint32_t lastPinned = room.capped ? 0 : store_.space_.lastPinned();
  uint64_t logBytes = 0;
  uint64_t recordBytes = 0;
  for (const Segment& one : all) {
    logBytes += one.size;
    recordBytes += one.liveBytes;
  }
  const uint64_t articleBytes = store_.read([](const ReadView& view) { return view.live().bytes + view.held().bytes; });
  if (!freedSome && !all.back().tainted) all.pop_back();
  const uint64_t goal = std::min(std::max(recordBytes + (recordBytes / 10), articleBytes + (articleBytes / 4)),
                                 logBytes - std::min(logBytes, room.shortfall));

  std::ranges::sort(all,
                    [](const Segment& a, const Segment& b) { return a.liveBytes * b.size < b.liveBytes * a.size; });
  std::vector<Segment> victims;
  for (const Segment& one : all) {
    const bool helps = logBytes > goal && one.worthCopying() && one.number > lastPinned;
    if (!one.mustGo() && !helps) continue;
    victims.push_back(one);
    logBytes -= one.waste();
  }
  return victims;
}

void Reclaimer::run(bool freedSome) {
  deleteDead();
  const std::vector<Segment> victims = chooseVictims(freedSome);
  if (victims.empty()) return;
  const uint32_t last = std::ranges::max(victims, {}, &Segment::number).number;
  if (last >= store_.end().segment) store_.log_.roll();
  if (last >= store_.firstReplayed_) store_.checkpoint();
  deleteDead();

  const Budget budget = store_.budget();
  for (size_t first = 0, end = 0; first < victims.size(); first = end) {
    const uint64_t spare = store_.room().freeBytes * 3 / 4;
    const uint64_t most =
        std::min({kBatchBytes, spare / 2, budget.maxSpoolBytes > 0 ? budget.maxSpoolBytes / 32 : spare});
    if (victims[first].liveBytes > spare)
      throw TryLater("there is too little room to compact the log; free some space");
    uint64_t bytes = victims[end++].liveBytes;
    while (end < victims.size() && (bytes += victims[end].liveBytes) <= most) ++end;
    copyOut(std::span(victims).subspan(first, end - first), [&] { progress_(first, victims.size()); });
    deleteDead();
  }
}

void Reclaimer::copyOut(std::span<const Segment> victims, const std::function<void()>& beforeEach) {
  std::set<uint32_t> numbers;
  uint64_t from = UINT64_MAX;
  uint64_t to = 0;
  store_.readAhead([&](const ReadView& /*view*/) {
    for (const Segment& victim : victims) {
      const SegmentUse use = store_.catalog_->occupancy.of(victim.number);
      numbers.insert(victim.number);
      from = std::min(from, use.from);
      to = std::max(to, use.to);
    }
  });
  Cursor cursor = Cursor::ofHistory(store_, from, to);
  const auto inVictim = [&](const ReadView&, const Found& found) { return numbers.contains(found->position.segment); };
  for (auto records = cursor.nextArticles(inVictim); !records.empty(); records = cursor.nextArticles(inVictim)) {
    beforeEach();
    store_.awaitWriter();
    store_.writeAhead([&](Transaction& transaction) {
      for (const ArticleRecord& record : records) {
        transaction.move(record);
        copied_ += recordSize(record.payload.size());
      }
    });
  }
}

}  // namespace tidings
