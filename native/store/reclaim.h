// Gives the space of dead records back. A segment that nothing needs is deleted; from a sparse one, the articles
// still stored are first copied to the end of the log. A compressed one is written again without its dead articles
// instead, so that the rest stay compressed. A segment goes only once a checkpoint lies beyond it and the records that
// emptied it are durable, so a crash at any point loses nothing and brings nothing back.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "store/store.h"

namespace tidings {

class Reclaimer {
 public:
  // Told how many of the segments have been emptied. It may throw to end the run.
  using Progress = std::function<void(uint64_t done, uint64_t total)>;

  struct Segment {
    uint32_t number = 0;
    uint64_t size = 0;    // on the disk
    uint64_t length = 0;  // in the log
    bool compressed = false;
    uint64_t keptBytes = 0;    // of a compressed one: `recordBytes` when it was written
    uint64_t recordBytes = 0;  // of the articles that are still stored, as plain records
    uint32_t lastArrival = 0;
    bool tainted = false;
    bool remote = false;

    // What each byte of a record takes of the disk. In a compressed segment, that is the average.
    [[nodiscard]] double weight() const {
      return compressed && keptBytes > 0 ? static_cast<double>(size) / static_cast<double>(keptBytes) : 1;
    }
    // Erased records take some room too, so the last few articles are smaller as plain copies.
    [[nodiscard]] bool staysCompressed() const { return compressed && recordBytes > std::min(length / 32, size / 2); }
    // What its articles would take of the disk, once the space of the dead ones was given back.
    [[nodiscard]] uint64_t liveBytes() const {
      return std::min(size, staysCompressed() ? size * recordBytes / std::max(keptBytes, recordBytes) : recordBytes);
    }
    [[nodiscard]] uint64_t waste() const { return size - liveBytes(); }
    [[nodiscard]] bool mustGo() const { return recordBytes == 0 || tainted; }
    [[nodiscard]] bool worthCopying() const { return waste() > size / 20 && waste() > 1024; }
  };

  // The log and the disk at one moment.
  struct Survey {
    Room room;
    std::vector<Segment> segments;
  };

  static Survey survey(Store& store);
  // The room that can be won from that state, once so many bytes of records of each segment are `freed`, and other
  // files have taken `takenBytes` of the disk. Room that only waits for a snapshot to go counts as won.
  static Room roomAfter(Store& store, const Survey& before, const Budget& budget,
                        const std::map<uint32_t, uint64_t>& freed, uint64_t takenBytes);

  // Adds to `reclaimedBytes` as the log shrinks.
  Reclaimer(Store& store, uint64_t& reclaimedBytes, Progress progress)
      : store_(store), reclaimed_(reclaimedBytes), progress_(std::move(progress)) {}

  // Only those that need no copying and no checkpoint first, so it works on a full disk.
  void deleteDead();
  // Unless `freedSome`, the segment being written is left alone, or every run would start a new one.
  void run(bool freedSome);

 private:
  std::vector<Segment> chooseVictims(bool freedSome);
  // Returns false if it is damaged.
  bool compressAgain(const Segment& victim, const std::function<void()>& nowAndThen);
  void copyOut(std::span<const Segment> victims, const std::function<void()>& beforeEach);

  Store& store_;
  uint64_t& reclaimed_;
  Progress progress_;
  uint64_t copied_ = 0;  // since segments were last deleted
};

}  // namespace tidings
