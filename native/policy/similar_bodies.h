// Counts bodies that are nearly the same, in a fixed amount of memory.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "policy/repeats.h"

namespace tidings {

// A MinHash of the runs of 12 letters in a text. Each run is hashed into one of the bins, and a bin keeps a byte of its
// least hash, or 0. Two texts agree in about the same share of their bins as of their runs.
using Sketch = std::array<uint8_t, 64>;

// Leaves out quoted lines, the signature, words with digits, and all but letters. Nothing if too little is left.
std::optional<Sketch> sketchOf(std::string_view body);

// Keeps the first sketch of each family of bodies. An index of every three bins finds the few that are worth comparing.
class SimilarBodies {
 public:
  void prefetch(const Sketch& sketch) const;
  // Counts one more of its family, and says whether that is too many.
  bool add(const Sketch& sketch, const RepeatLimit& limit, int64_t now, bool dryRun);

 private:
  static constexpr size_t kFamilies = 32768;
  static constexpr size_t kIndexSlots = size_t{1} << 20;

  struct Family {
    Sketch sketch{};
    RepeatCount seen;
  };
  struct IndexSlot {
    uint16_t check = 0;
    uint16_t family = 0;
  };

  [[nodiscard]] std::optional<uint16_t> find(const Sketch& sketch) const;

  std::vector<Family> families_ = std::vector<Family>(kFamilies);  // a ring
  std::vector<IndexSlot> index_ = std::vector<IndexSlot>(kIndexSlots);
  size_t made_ = 0;
};

}  // namespace tidings
