// Many pattern lists merged into one tree of words, so that one walk answers for all of them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "policy/ngmatch.h"
#include "system/bits.h"
#include "system/name_map.h"

namespace tidings {

// A row is width() words of "yes", a bit for each list, and then width() words of "veto".
// The rows of several names are ORed; the answer is then yes without veto.
class PatternIndex {
 public:
  // List i answers in bit i.
  explicit PatternIndex(const std::vector<const Patterns*>& lists);

  [[nodiscard]] size_t width() const { return width_; }
  void computeRow(std::string_view name, Bits row);

 private:
  // The pattern spelt by the way from the root.
  struct Node {
    NameMap words;
    std::vector<uint32_t> children;  // by number in `words`
    uint32_t wildChild = 0;
    uint32_t rank = 0;             // higher outranks
    std::vector<uint64_t> lists;   // those that hold the pattern; empty if none does
    std::vector<uint64_t> answer;  // their part of a row
  };

  // A wildmat cannot go into the tree. Its patterns are tried from the last, and each once for all the lists.
  struct WildList {
    size_t bit;
    std::vector<std::pair<uint32_t, Pattern::Sign>> lastFirst;  // by number in `wild_`
  };

  void addWildmat(const Patterns& patterns, size_t bit, NameMap& known);
  void answerWildmats(std::string_view name, Bits row);
  uint32_t nodeFor(const Pattern& pattern);
  void collect(std::string_view name);

  size_t width_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> covering_;
  Patterns wild_;
  std::vector<WildList> wildLists_;
  std::vector<std::optional<bool>> wildCovers_;
};

}  // namespace tidings
