// One group's articles: from number to sequence number, in eight bytes a link. It lives in memory only.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tidings {

class GroupIndex {
 public:
  // Quickest when numbers rise, as they do except in an import. The number must not be in use.
  void add(uint64_t number, uint64_t sequence);
  void erase(uint64_t number);
  [[nodiscard]] std::optional<uint64_t> find(uint64_t number) const;
  [[nodiscard]] std::optional<uint64_t> lowest() const;
  // Up to `limit` numbers below `number`, highest first.
  [[nodiscard]] std::vector<uint64_t> before(uint64_t number, size_t limit) const;
  // Up to `limit` numbers from `number` on, lowest first.
  [[nodiscard]] std::vector<uint64_t> from(uint64_t number, size_t limit) const;
  [[nodiscard]] uint64_t count() const { return count_; }

 private:
  static constexpr uint32_t kErased = UINT32_MAX;

  // Counted from the block's own number and sequence number.
  struct Step {
    uint32_t number;
    uint32_t sequence;
  };
  struct Block {
    uint64_t number;
    uint64_t sequence;
    std::vector<Step> steps;
    size_t erased = 0;
  };
  struct Place {
    size_t block;
    size_t step;
  };

  void insert(uint64_t number, uint64_t sequence);
  void split(size_t block, size_t step);
  [[nodiscard]] std::optional<Place> locate(uint64_t number) const;

  std::vector<Block> blocks_;
  uint64_t count_ = 0;
};

}  // namespace tidings
