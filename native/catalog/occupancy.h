// How much of each segment is still needed. Only the taints are stored; the rest follows from history.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "log/format.h"

namespace tidings {

struct SegmentUse {
  uint64_t liveBytes = 0;      // of the records of stored articles
  uint64_t from = UINT64_MAX;  // their sequence numbers lie in [from, to)
  uint64_t to = 0;
  uint32_t end = 0;          // and their records end at or before this offset
  uint32_t lastArrival = 0;  // none of them came later; in seconds
};

class Occupancy {
 public:
  void add(const Entry& entry, uint64_t sequence) {
    const uint32_t segment = entry.position.segment;
    SegmentUse& use = !used_.empty() && used_.rbegin()->first == segment ? used_.rbegin()->second : used_[segment];
    use = {use.liveBytes + entry.recordBytes, std::min(use.from, sequence), std::max(use.to, sequence + 1),
           std::max(use.end, entry.position.offset + entry.recordBytes), std::max(use.lastArrival, entry.arrival)};
  }

  void remove(const Entry& entry) {
    const auto use = used_.find(entry.position.segment);
    use->second.liveBytes -= entry.recordBytes;
    if (use->second.liveBytes == 0) used_.erase(use);
  }

  [[nodiscard]] SegmentUse of(uint32_t segment) const {
    const auto use = used_.find(segment);
    return use == used_.end() ? SegmentUse{} : use->second;
  }
  [[nodiscard]] const std::map<uint32_t, SegmentUse>& used() const { return used_; }

  // Segments that the next expire must delete or write again, however full they are. Each holds an article that an
  // operator removed, or old copies of moved ones, which a later removal would not know of.
  std::set<uint32_t> tainted;

 private:
  std::map<uint32_t, SegmentUse> used_;
};

}  // namespace tidings
