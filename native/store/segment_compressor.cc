#include "store/segment_compressor.h"

#include <future>

#include "store/cursor.h"
#include "system/thread_priority.h"

namespace tidings {

constexpr std::chrono::milliseconds kCompressorLooksEvery{20};

SegmentCompressor::~SegmentCompressor() {
  try {
    if (draft_) store_.segments_.removeDraft(number_);
  } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): it goes with its segment, or at the next start
  }
  draft_ = nullptr;
  noteDraft(0);
}

void SegmentCompressor::noteDraft(uint64_t bytes) { store_.space_.noteDraft(std::exchange(draftBytes_, bytes), bytes); }

void SegmentCompressor::refuseForRoom() const {
  throw TryLater("there is too little free disk to compress " + store_.segments_.pathOf(number_) +
                 (isPinned() ? " while a backup or a check holds the old file" : "; free some space"));
}

SegmentCompressor::Outcome SegmentCompressor::run(Priority priority, const Progress& progress) {
  store_.requireWritable();
  store_.awaitLocalRoom(store_.segments_.fileOf(number_).value_or(SegmentFile{}).bytes);
  if (!begin()) return Outcome::gone;
  const uint64_t worthwhile = before_.compressed ? UINT64_MAX : before_.bytes - (before_.bytes / 10);
  const uint64_t spare = spareBytes(priority);
  CompressedCopy copy(original_, store_.segments_.pathOf(number_), keptRecords());
  try {
    const CompressedCopy::Outcome outcome = write(copy, std::min(worthwhile, spare), priority, progress);
    if (outcome == CompressedCopy::Outcome::damaged) return Outcome::damaged;
    if (outcome == CompressedCopy::Outcome::tooLarge) {
      if (spare < worthwhile) refuseForRoom();
      return Outcome::noSmaller;
    }
  } catch (const TryLater&) {
    if (!isGone()) throw;
  }
  return replace() ? Outcome::compressed : Outcome::gone;
}

// The draft is made only while its segment is there, so that deleting the segment leaves no copy of its articles.
bool SegmentCompressor::begin() {
  const std::scoped_lock steady(store_.deleting_);
  store_.room();  // which notices snapshots that have gone
  store_.readAhead([](const ReadView& /*view*/) {});
  const std::optional<SegmentFile> file = store_.segments_.fileOf(number_);
  if (!file) return false;
  if (number_ >= store_.firstReplayed_) throw std::logic_error("a segment that a start replays cannot be compressed");
  before_ = *file;
  original_ = store_.segments_.openAlone(number_);
  draft_ = store_.segments_.createDraft(number_);
  return true;
}

// Whatever is left out will be erased. So its going must be durable, and a count that was kept apart must agree.
std::vector<KeptRecord> SegmentCompressor::keptRecords() {
  const auto use = [this](const ReadView& /*view*/) { return store_.catalog_->occupancy.of(number_); };
  const SegmentUse before = store_.readAhead(use);
  std::vector<KeptRecord> kept;
  uint64_t bytes = 0;
  if (before.liveBytes > 0) {
    Cursor::ofHistory(store_, before.from, before.to).forEach([&](const ReadView& /*view*/, const Found& found) {
      if (!found->stored() || found->position.segment != number_) return true;
      kept.push_back({found->position.offset, found->recordBytes, found.sequence()});
      bytes += found->recordBytes;
      return true;
    });
  }
  store_.read([&](const ReadView& view) {
    if (bytes < use(view).liveBytes) throw BadData("history was damaged while it was in use");
  });
  std::ranges::sort(kept, {}, &KeptRecord::offset);
  return kept;
}

// The work has a thread of its own, which can be given a low priority since it takes no lock. This one watches it.
CompressedCopy::Outcome SegmentCompressor::write(CompressedCopy& copy, uint64_t mostBytes, Priority priority,
                                                 const Progress& progress) {
  auto work = std::async(std::launch::async, [&] {
    if (priority == Priority::low) lowerThreadPriority();
    return copy.writeTo(draft_, mostBytes);
  });
  try {
    while (work.wait_for(kCompressorLooksEvery) != std::future_status::ready) {
      noteDraft(copy.bytesWritten());
      progress(copy.bytesRead());
      if (const std::string failure = store_.failure(); !failure.empty()) throw TryLater(failure);
      if (isGone()) copy.cancel();
      if (spareBytes(priority) == 0) refuseForRoom();
    }
  } catch (...) {
    copy.cancel();
    throw;
  }
  return work.get();
}

bool SegmentCompressor::replace() {
  const std::scoped_lock steady(store_.deleting_);
  store_.readAhead([](const ReadView& /*view*/) {});
  if (isGone()) return false;
  if (!draft_->stillNamed()) throw TryLater("a compressed segment was removed while it was being written");
  SegmentReader reader(std::make_unique<LocalSegment>(draft_), original_->head());
  const SegmentFile after = SegmentFile::of(reader);
  store_.markAsCompressed();
  store_.segments_.replaceByDraft(number_, after);
  store_.space_.noteDeleted(number_, before_.localBytes());
  draft_ = nullptr;
  noteDraft(0);
  savedBytes_ = before_.bytes - std::min(before_.bytes, after.bytes);
  store_.segments_.syncRemovals();
  store_.clearTaint(number_, after);
  return true;
}

}  // namespace tidings
