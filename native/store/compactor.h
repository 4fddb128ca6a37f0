// Chooses which plain segments to compress, and compresses them one at a time at low priority. Thread-safe.
#pragma once

#include <set>

#include "store/reclaim.h"

namespace tidings {

struct CompactRequest {
  // For the background: only segments whose articles all came by this time, in milliseconds, and that no snapshot
  // holds. Without it, all that is stored now is compressed.
  std::optional<int64_t> arrivedBy;
  uint32_t mostSegments = UINT32_MAX;
};

struct CompactReport {
  uint64_t compressed = 0;  // segments
  uint64_t noSmaller = 0;
  uint64_t readBytes = 0;
  uint64_t savedBytes = 0;
  uint64_t remaining = 0;            // segments past the request's limit
  std::vector<std::string> damaged;  // the paths of all that are known to stay plain for that cause
};

// Of plain bytes, in the run that is under way.
struct CompactProgress {
  uint64_t done = 0;
  uint64_t total = 0;
};

struct CompressionTotals {
  uint64_t compressedBytes = 0;  // of the files of compressed segments
  uint64_t savedBytes = 0;       // how much more their articles' records would take if they were plain
};

class Compactor {
 public:
  explicit Compactor(Store& store) : store_(store) {}

  // Runs take turns. Throws TryLater; what it had compressed stays so.
  CompactReport run(const CompactRequest& request);
  [[nodiscard]] CompactProgress progress() const { return {done_, total_}; }
  CompressionTotals totals();
  // Ends every run at its next step, and returns once none is under way.
  void stop();

 private:
  std::vector<Reclaimer::Segment> choose(const CompactRequest& request);
  bool hasGrownLately(const Reclaimer::Segment& newest, int64_t nowMs);
  void compress(const Reclaimer::Segment& segment, CompactReport& report);
  void loadNoSmaller();
  void noteNoSmaller(uint32_t number);
  void checkNotStopped() const;

  Store& store_;
  std::mutex running_;
  std::set<uint32_t> noSmaller_;  // kept in a file, which is read when it is first needed
  bool loaded_ = false;
  std::set<uint32_t> damaged_;
  std::optional<std::pair<uint32_t, uint64_t>> newestSeen_;  // its number and bytes, at the background's last look
  std::optional<int64_t> grewAtMs_;
  uint32_t failed_ = 0;  // the segment at which the last run ended early, which must not keep the others waiting
  std::atomic<bool> stopped_ = false;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<uint64_t> total_ = 0;
};

}  // namespace tidings
