// The disk budget, and the reserve: a file that holds room back until the volume fills, so that expire and
// acknowledgements can still write. Thread-safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "system/file_system.h"

namespace tidings {

struct Budget {
  uint64_t maxSpoolBytes = 0;  // of the article log; 0 for no cap
  uint64_t minFreeBytes = 0;
  bool evict = false;  // expire may remove the oldest articles before their time
};

struct Room {
  int64_t bytes = 0;               // that new articles may still take
  int64_t appendedLimit = 0;       // the same, as a count of all that the open log has been given
  int64_t localLimit = INT64_MAX;  // likewise, within local-bytes
  uint64_t mostAwaited = 0;        // of that
  uint64_t shortfall = 0;          // what expire should win back; 0 unless room is getting short
  uint64_t logBytes = 0;
  uint64_t freeBytes = 0;
  uint64_t pinnedBytes = 0;  // that will come back: of deleted segments that snapshots link to, and of drafts
  bool snapshot = false;     // there is one
  bool full = false;         // articles are being turned away
  bool capped = false;       // it is the cap that is nearest, not the volume
  bool reserved = true;      // false while the reserve is in use

  [[nodiscard]] std::string whyFull() const;
  [[nodiscard]] bool fitsLocally(uint64_t appended, uint64_t more) const {
    return static_cast<int64_t>(appended + std::min(more, mostAwaited)) <= localLimit;
  }
};

class Space {
 public:
  Space(FileSystem& disk, const std::string& folder, const Budget& budget);

  // Gives the reserve up if the volume is nearly full. For use before the store is opened.
  static void releaseIfShort(FileSystem& disk, const std::string& folder);

  // Does the same in passing.
  Room measure(uint64_t logBytes);
  // What that would give for a log and a disk in another state, under any budget. It changes nothing.
  Room project(const Budget& budget, uint64_t logBytes, uint64_t freeBytes);
  // Takes the reserve, or as much more of it as a longer log needs, if there is room.
  void keepReserve(uint64_t logBytes);
  // So that the next expire makes room for an article of this size.
  void turnedAway(uint64_t bytes);

  // A snapshot links to the segments up to `lastSegment`, for as long as its folder is there.
  void noteSnapshot(const std::string& folder, uint32_t lastSegment);
  void noteDeleted(uint32_t segment, uint64_t bytes);
  // The compressed copy of a segment, while it is being written. No article is evicted for its sake.
  void noteDraft(uint64_t bytesBefore, uint64_t bytes);
  // So much of the log is only in the bucket.
  void noteRemote(uint64_t bytes) { remoteBytes_ = bytes; }
  // Deleting a segment up to this one frees nothing yet. 0 if there is no snapshot.
  uint32_t lastPinned();

  Budget budget();
  void setBudget(const Budget& budget);
  // Small enough that the budget holds many, since room comes back a segment at a time.
  uint32_t segmentBytes(uint32_t most);
  [[nodiscard]] bool isOn(const Volume& volume) const { return volume.id == volume_.id; }
  // What other files may take of a volume without using up the store's room. `urgent` is for expire's own.
  uint64_t spareOn(const Volume& volume, bool urgent);
  uint64_t spare(bool urgent) { return spareOn(folder_->volume(), urgent); }

 private:
  struct Snapshot {
    std::string folder;
    uint32_t lastSegment = 0;
    std::map<uint32_t, uint64_t> deleted;  // the sizes of its segments that have left the log
  };

  [[nodiscard]] uint64_t reserveFor(uint64_t logBytes) const;
  // These two need the lock.
  uint64_t pinnedBytes();
  [[nodiscard]] Room roomWith(const Budget& budget, uint64_t logBytes, uint64_t freeBytes) const;

  FileSystem& disk_;
  const std::string path_;
  const std::unique_ptr<Folder> folder_;
  const Volume volume_;

  std::mutex mutex_;
  Budget budget_;
  uint64_t reserved_ = 0;
  uint64_t reserveWanted_ = 0;
  uint64_t turnedAway_ = 0;
  uint64_t draftBytes_ = 0;
  std::atomic<uint64_t> remoteBytes_ = 0;
  std::vector<Snapshot> snapshots_;
};

}  // namespace tidings
