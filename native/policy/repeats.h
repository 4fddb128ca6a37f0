// Counts how often something has come lately, in a fixed amount of memory.
#pragma once

#include <cstdint>
#include <vector>

namespace tidings {

struct RepeatLimit {
  uint64_t most = 0;
  int64_t seconds = 0;
  bool prolongs = false;  // while more keep coming past the limit, the time does not run out
};

struct RepeatCount {
  // Counts one more, and says whether that is too many.
  bool add(const RepeatLimit& limit, int64_t now) {
    if (now - since > limit.seconds) *this = {static_cast<uint32_t>(now), 0};
    if (count < limit.most) {
      ++count;
      return false;
    }
    if (limit.prolongs) since = static_cast<uint32_t>(now);
    return true;
  }

  uint32_t since = 0;  // in seconds
  uint32_t count = 0;
};

// By an exact key. A new key takes the place of whichever had its slot.
class Repeats {
 public:
  void prefetch(uint64_t key) const { __builtin_prefetch(&slots_[key % kSlots]); }

  bool add(uint64_t key, const RepeatLimit& limit, int64_t now, bool dryRun) {
    Slot slot = slots_[key % kSlots];
    if (slot.key != key) slot = {key, {}};
    const bool tooMany = slot.seen.add(limit, now);
    if (!dryRun) slots_[key % kSlots] = slot;
    return tooMany;
  }

 private:
  static constexpr size_t kSlots = 65536;

  struct Slot {
    uint64_t key = 0;
    RepeatCount seen;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
};

}  // namespace tidings
