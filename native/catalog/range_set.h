// A set of sequence numbers, held as disjoint ranges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace tidings {

class RangeSet {
 public:
  // Adds [from, to).
  void add(uint64_t from, uint64_t to) {
    if (from >= to) return;
    auto at = ranges_.upper_bound(from);
    if (at != ranges_.begin() && std::prev(at)->second >= from) from = (--at)->first;
    for (; at != ranges_.end() && at->first <= to; at = ranges_.erase(at)) to = std::max(to, at->second);
    ranges_.emplace(from, to);
  }

  // Takes out [from, to).
  void remove(uint64_t from, uint64_t to) {
    add(from, to);
    const auto around = std::prev(ranges_.upper_bound(from));
    const auto [start, end] = *around;
    ranges_.erase(around);
    add(start, from);
    add(to, end);
  }

  // The first number from `from` on that is not in the set.
  [[nodiscard]] uint64_t nextOutside(uint64_t from) const {
    const auto after = ranges_.upper_bound(from);
    return after == ranges_.begin() ? from : std::max(from, std::prev(after)->second);
  }

  [[nodiscard]] bool contains(uint64_t number) const { return nextOutside(number) != number; }
  [[nodiscard]] const std::map<uint64_t, uint64_t>& ranges() const { return ranges_; }

 private:
  std::map<uint64_t, uint64_t> ranges_;
};

}  // namespace tidings
