// A hash table from names to small numbers that is searched without making a string.
// It is one flat array, since a node-based map costs a cache miss or two more for each lookup.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tidings {

// Names are numbered from 0 in the order in which they were first added.
class NameMap {
 public:
  [[nodiscard]] std::optional<uint32_t> find(std::string_view name) const {
    const Slot& slot = slots_[slotFor(name, hashOf(name))];
    return slot.number == kFree ? std::nullopt : std::optional(slot.number);
  }

  // Returns the name's number, new or old.
  uint32_t add(std::string_view name) {
    const uint32_t hash = hashOf(name);
    const size_t at = slotFor(name, hash);
    if (slots_[at].number != kFree) return slots_[at].number;
    slots_[at] = {hash, size()};
    names_.emplace_back(name);
    if (2 * names_.size() > slots_.size()) grow();
    return size() - 1;
  }

  [[nodiscard]] const std::string& name(uint32_t number) const { return names_[number]; }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(names_.size()); }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = kFree;
  };

  static uint32_t hashOf(std::string_view name) { return static_cast<uint32_t>(std::hash<std::string_view>()(name)); }

  [[nodiscard]] size_t slotFor(std::string_view name, uint32_t hash) const {
    for (size_t at = hash;; ++at) {
      at &= slots_.size() - 1;
      const Slot& slot = slots_[at];
      if (slot.number == kFree || (slot.hash == hash && names_[slot.number] == name)) return at;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.number != kFree) slots_[slotFor(names_[slot.number], slot.hash)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(4);
  std::vector<std::string> names_;
};

}  // namespace tidings
