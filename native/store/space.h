// The disk budget, and the reserve: a file that holds room back until the volume fills, so that expire and
// acknowledgements can still write. Thread-safe.
#pragma once

#include <mutex>
#include <string>

#include "system/file_system.h"

namespace tidings {

struct Budget {
  uint64_t maxSpoolBytes = 0;  // of the article log; 0 for no cap
  uint64_t minFreeBytes = 0;
  bool evict = false;  // expire may remove the oldest articles before their time
};

struct Room {
  int64_t bytes = 0;          // that new articles may still take
  int64_t appendedLimit = 0;  // the same, as a count of all that the open log has been given
  uint64_t shortfall = 0;     // what expire should win back; 0 unless room is getting short
  uint64_t logBytes = 0;
  uint64_t freeBytes = 0;
  bool full = false;     // articles are being turned away
  bool capped = false;   // it is the cap that is nearest, not the volume
  bool reserved = true;  // false while the reserve is in use

  [[nodiscard]] std::string whyFull() const;
};

class Space {
 public:
  Space(FileSystem& disk, const std::string& folder, const Budget& budget);

  // Gives the reserve up if the volume is nearly full. For use before the store is opened.
  static void releaseIfShort(FileSystem& disk, const std::string& folder);

  // Does the same in passing.
  Room measure(uint64_t logBytes);
  // Takes the reserve, or as much more of it as a longer log needs, if there is room.
  void keepReserve(uint64_t logBytes);
  // So that the next expire makes room for an article of this size.
  void turnedAway(uint64_t bytes);

  Budget budget();
  void setBudget(const Budget& budget);
  // Small enough that the budget holds many, since room comes back a segment at a time.
  uint32_t segmentBytes(uint32_t most);
  // What other files may take of a volume without using up the store's room. `urgent` is for expire's own.
  uint64_t spareOn(const Volume& volume, bool urgent);

 private:
  [[nodiscard]] uint64_t reserveFor(uint64_t logBytes) const;

  FileSystem& disk_;
  const std::string path_;
  const std::unique_ptr<Folder> folder_;
  const Volume volume_;

  std::mutex mutex_;
  Budget budget_;
  uint64_t reserved_ = 0;
  uint64_t reserveWanted_ = 0;
  uint64_t turnedAway_ = 0;
};

}  // namespace tidings
