#include "store/reclaim.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "store/cursor.h"
#include "store/segment_compressor.h"

namespace tidings {

constexpr uint64_t kBatchBytes = uint64_t{64} << 20;  // copied before the segments that they came from are deleted

void Reclaimer::deleteDead() {
  const std::scoped_lock alone(store_.deleting_);
  const uint32_t firstNeeded = store_.firstReplayed_;
  SegmentFiles dead = store_.segments_.files();
  store_.read([&](const ReadView& /*view*/) {
    std::erase_if(dead, [&](const auto& segment) {
      return segment.first >= firstNeeded || store_.catalog_->occupancy.of(segment.first).liveBytes > 0;
    });
  });
  uint64_t bytes = 0;
  for (const auto& [number, file] : dead) {
    store_.space_.noteDeleted(number, file.localBytes());
    store_.segments_.remove(number);
    bytes += file.bytes;
  }
  if (bytes > 0) reclaimed_ += bytes - std::min(bytes, std::exchange(copied_, 0));
  store_.segments_.syncRemovals();
}

Reclaimer::Survey Reclaimer::survey(Store& store) {
  store.awaitDurable();
  Survey now{store.room(), {}};
  for (const auto& [number, file] : store.segments_.files()) {
    now.segments.push_back({number, file.bytes, file.length, file.compressed, file.keptBytes});
    now.segments.back().remote = file.remote();
  }
  store.read([&](const ReadView& /*view*/) {
    const Occupancy& occupancy = store.catalog_->occupancy;
    for (Segment& one : now.segments) {
      const SegmentUse use = occupancy.of(one.number);
      one.recordBytes = std::min(use.liveBytes, one.length);
      one.lastArrival = use.lastArrival;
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
      one.recordBytes -= std::min(one.recordBytes, part->second);
    if (one.mustGo() || one.worthCopying()) won += one.waste();
  }
  won = std::min(won, before.room.logBytes);
  const uint64_t freeBytes = before.room.freeBytes + before.room.pinnedBytes + won;
  return store.space_.project(budget, before.room.logBytes - won, freeBytes - std::min(freeBytes, takenBytes));
}

// The sparsest come first, and only as many as bring the log down to a quarter more than its articles take.
// Copying out of a segment that a snapshot links to would use up disk and give none back, so only the cap calls for it.
std::vector<Reclaimer::Segment> Reclaimer::chooseVictims(bool freedSome) {
  auto [room, all] = survey(store_);
  const uint32_t lastPinned = room.capped ? 0 : store_.space_.lastPinned();
  uint64_t logBytes = 0;
  uint64_t liveBytes = 0;
  uint64_t recordBytes = 0;
  for (const Segment& one : all) {
    logBytes += one.size;
    liveBytes += one.liveBytes();
    recordBytes += one.recordBytes;
  }
  const uint64_t plainBytes = store_.read([](const ReadView& view) { return view.live().bytes + view.held().bytes; });
  const double weight = recordBytes == 0 ? 1 : static_cast<double>(liveBytes) / static_cast<double>(recordBytes);
  const auto articleBytes = static_cast<uint64_t>(static_cast<double>(plainBytes) * weight);
  if (!freedSome && !all.back().tainted) all.pop_back();
  const uint64_t goal = std::min(std::max(liveBytes + (liveBytes / 10), articleBytes + (articleBytes / 4)),
                                 logBytes - std::min(logBytes, room.shortfall));

  std::ranges::sort(all,
                    [](const Segment& a, const Segment& b) { return a.liveBytes() * b.size < b.liveBytes() * a.size; });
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
    const auto tell = [&] { progress_(first, victims.size()); };
    end = first + 1;
    if (victims[first].staysCompressed() && compressAgain(victims[first], tell)) continue;
    const uint64_t spare = store_.room().freeBytes * 3 / 4;
    const uint64_t most =
        std::min({kBatchBytes, spare / 2, budget.maxSpoolBytes > 0 ? budget.maxSpoolBytes / 32 : spare});
    if (victims[first].recordBytes > spare)
      throw TryLater("there is too little room to compact the log; free some space");
    uint64_t bytes = victims[first].recordBytes;
    while (end < victims.size() && !victims[end].staysCompressed() && (bytes += victims[end].recordBytes) <= most)
      ++end;
    copyOut(std::span(victims).subspan(first, end - first), tell);
    deleteDead();
  }
}

bool Reclaimer::compressAgain(const Segment& victim, const std::function<void()>& nowAndThen) {
  nowAndThen();
  SegmentCompressor compressor(store_, victim.number);
  const auto outcome = compressor.run(SegmentCompressor::Priority::normal, [&](uint64_t /*bytes*/) { nowAndThen(); });
  reclaimed_ += compressor.savedBytes();
  return outcome != SegmentCompressor::Outcome::damaged;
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
    store_.awaitLocalRoom(std::transform_reduce(records.begin(), records.end(), size_t{0}, std::plus(),
                                                [](const ArticleRecord& one) { return one.payload.size(); }));
    store_.writeAhead([&](Transaction& transaction) {
      for (const ArticleRecord& record : records) {
        transaction.move(record);
        copied_ += recordSize(record.payload.size());
      }
    });
  }
}

}  // namespace tidings
