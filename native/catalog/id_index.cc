#include "catalog/id_index.h"

namespace tidings {

void IdIndex::Shard::place(uint64_t slot) {
  size_t at = home(slot);
  while (slots[at] != 0) at = after(at);
  slots[at] = slot;
}

void IdIndex::Shard::resize(size_t count) {
  std::vector<uint64_t> old(count);
  old.swap(slots);
  for (const uint64_t slot : old) {
    if (slot != 0) place(slot);
  }
}

void IdIndex::reserve(size_t count) {
  const size_t each = count / kShards * 8 / 5;
  for (Shard& shard : shards_) {
    if (each > shard.slots.size()) shard.resize(each);
  }
}

void IdIndex::insert(const Hash128& id, uint64_t sequence) {
  Shard& shard = shards_[id.high % kShards];
  if (++shard.used * 4 > shard.slots.size() * 3) shard.resize(shard.slots.size() * 2);
  shard.place((id.low & ~kSequenceMask) | sequence);
  ++size_;
}

// Later slots of the run are placed afresh, so that no tombstone is left.
void IdIndex::erase(const Hash128& id, uint64_t sequence) {
  Shard& shard = shards_[id.high % kShards];
  const uint64_t unwanted = (id.low & ~kSequenceMask) | sequence;
  size_t at = shard.home(unwanted);
  for (; shard.slots[at] != unwanted; at = shard.after(at)) {
    if (shard.slots[at] == 0) return;
  }
  shard.slots[at] = 0;
  for (at = shard.after(at); shard.slots[at] != 0; at = shard.after(at)) {
    const uint64_t slot = shard.slots[at];
    shard.slots[at] = 0;
    shard.place(slot);
  }
  --shard.used;
  --size_;
}

}  // namespace tidings
