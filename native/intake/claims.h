// Which connection has been asked for, or is sending, each Message-ID. The table is fixed in size, and a claim that is
// pushed out only lets the article come twice. Thread-safe.
#pragma once

#include <mutex>
#include <vector>

#include "system/clock.h"
#include "system/siphash.h"

namespace tidings {

class Claims {
 public:
  explicit Claims(Clock clock) : clock_(std::move(clock)) {}

  // Returns false if another connection has it.
  bool claim(const Hash128& id, uint32_t connection, int64_t forMs) {
    const std::scoped_lock lock(mutex_);
    if (slots_.empty()) slots_.resize(kSlots);
    Slot& slot = slots_[id.high % kSlots];
    const auto now = static_cast<uint32_t>(clock_() / 1000);
    if (slot.id == id.low && slot.connection != connection && slot.until > now) return false;
    slot = {id.low, connection, now + static_cast<uint32_t>(forMs / 1000)};
    return true;
  }

  // No connection may claim it for so long.
  void defer(const Hash128& id, int64_t forMs) {
    release(id);
    claim(id, kNobody, forMs);
  }

  void release(const Hash128& id) {
    const std::scoped_lock lock(mutex_);
    if (!slots_.empty() && slots_[id.high % kSlots].id == id.low) slots_[id.high % kSlots] = {};
  }

  void releaseAll(uint32_t connection) {
    const std::scoped_lock lock(mutex_);
    for (Slot& slot : slots_) {
      if (slot.connection == connection) slot = {};
    }
  }

 private:
  static constexpr size_t kSlots = 65536;
  static constexpr uint32_t kNobody = UINT32_MAX;
  struct Slot {
    uint64_t id = 0;
    uint32_t connection = 0;
    uint32_t until = 0;  // in seconds
  };

  const Clock clock_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
};

}  // namespace tidings
