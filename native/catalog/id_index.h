// From a Message-ID's hash to its sequence number, in eight bytes a slot. It lives in memory only.
// The table is in many small shards, so that growing one never stalls the relay.
#pragma once

#include <cstdint>
#include <vector>

#include "system/siphash.h"

namespace tidings {

class IdIndex {
 public:
  // A slot keeps only part of the hash, so `confirm(sequence)` must say whether that is the one.
  // Returns 0 if there is none.
  template <typename Confirm>
  [[nodiscard]] uint64_t find(const Hash128& id, Confirm confirm) const {
    const Shard& shard = shardOf(id);
    for (size_t at = shard.home(id.low); shard.slots[at] != 0; at = shard.after(at)) {
      const uint64_t slot = shard.slots[at];
      if (((slot ^ id.low) & ~kSequenceMask) == 0 && confirm(slot & kSequenceMask)) return slot & kSequenceMask;
    }
    return 0;
  }

  // Forced inline, or GCC finds that the call has no effect and drops it.
  [[gnu::always_inline]] void prefetch(const Hash128& id) const {
    __builtin_prefetch(&shardOf(id).slots[shardOf(id).home(id.low)]);
  }
  void reserve(size_t count);
  void insert(const Hash128& id, uint64_t sequence);
  void erase(const Hash128& id, uint64_t sequence);
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  static constexpr size_t kShards = 1024;
  static constexpr uint64_t kSequenceMask = (uint64_t{1} << 40) - 1;  // a century at 30 million a day

  // Linear probing. A slot is the top 24 bits of the hash over a sequence number; 0 is free.
  struct Shard {
    std::vector<uint64_t> slots = std::vector<uint64_t>(16);
    size_t used = 0;

    [[nodiscard]] size_t home(uint64_t slot) const { return ((slot >> 40) * slots.size()) >> 24; }
    [[nodiscard]] size_t after(size_t at) const { return at + 1 == slots.size() ? 0 : at + 1; }
    void place(uint64_t slot);
    void resize(size_t count);
  };

  [[nodiscard]] const Shard& shardOf(const Hash128& id) const { return shards_[id.high % kShards]; }

  std::vector<Shard> shards_ = std::vector<Shard>(kShards);
  uint64_t size_ = 0;
};

}  // namespace tidings
