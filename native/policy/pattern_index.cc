#include "policy/pattern_index.h"

#include <algorithm>
#include <utility>

#include "article/ascii.h"

namespace tidings {

PatternIndex::PatternIndex(const std::vector<const Patterns*>& lists) : width_(wordsFor(lists.size())), nodes_(1) {
  std::vector<std::pair<const Pattern*, uint32_t>> ends;
  NameMap wildTexts;
  for (size_t list = 0; list < lists.size(); ++list) {
    if (isWildmat(*lists[list])) {
      addWildmat(*lists[list], list, wildTexts);
      continue;
    }
    for (const Pattern& pattern : *lists[list]) {
      const uint32_t at = nodeFor(pattern);
      Node& node = nodes_[at];
      if (node.lists.empty()) ends.emplace_back(&pattern, at);
      node.lists.resize(width_);
      node.answer.resize(2 * width_);
      setBit(node.lists, list);
      // The same pattern again in a list replaces the earlier one.
      const size_t vetoBit = (64 * width_) + list;
      clearBit(node.answer, list);
      clearBit(node.answer, vetoBit);
      if (pattern.sign == Pattern::Sign::yes) setBit(node.answer, list);
      if (pattern.sign == Pattern::Sign::veto) setBit(node.answer, vetoBit);
    }
  }
  std::ranges::sort(ends, [](const auto& a, const auto& b) { return b.first->outranks(*a.first); });
  for (uint32_t rank = 0; rank < ends.size(); ++rank) nodes_[ends[rank].second].rank = rank;
}

void PatternIndex::addWildmat(const Patterns& patterns, size_t bit, NameMap& known) {
  WildList& list = wildLists_.emplace_back(WildList{bit, {}});
  for (const Pattern& pattern : patterns) {
    const uint32_t number = known.add(pattern.text);
    if (number == wild_.size()) wild_.push_back(pattern);
    list.lastFirst.emplace_back(number, pattern.sign);
  }
  std::ranges::reverse(list.lastFirst);
}

void PatternIndex::answerWildmats(std::string_view name, Bits row) {
  wildCovers_.assign(wild_.size(), std::nullopt);
  for (const WildList& list : wildLists_) {
    for (const auto& [number, sign] : list.lastFirst) {
      std::optional<bool>& covers = wildCovers_[number];
      if (!covers) covers = wild_[number].covers(name);
      if (!*covers) continue;
      if (sign != Pattern::Sign::no) setBit(row, list.bit + (sign == Pattern::Sign::veto ? 64 * width_ : 0));
      break;
    }
  }
}

uint32_t PatternIndex::nodeFor(const Pattern& pattern) {
  uint32_t at = 0;
  for (const std::string& word : pattern.words) {
    const auto fresh = static_cast<uint32_t>(nodes_.size());
    Node& node = nodes_[at];
    if (word == "all") {
      if (node.wildChild == 0) node.wildChild = fresh;
      at = node.wildChild;
    } else {
      const uint32_t number = node.words.add(word);
      if (number == node.children.size()) node.children.push_back(fresh);
      at = node.children[number];
    }
    if (at == fresh) nodes_.emplace_back();
  }
  return at;
}

// Finds every node that covers the name, a level for each word.
void PatternIndex::collect(std::string_view name) {
  covering_.assign(1, 0);
  for (size_t level = 0; !name.empty() && level < covering_.size();) {
    const std::string_view word = takeUntil(name, '.');
    for (const size_t levelEnd = covering_.size(); level < levelEnd; ++level) {
      const Node& node = nodes_[covering_[level]];
      if (node.wildChild != 0) covering_.push_back(node.wildChild);
      if (const auto number = node.words.find(word)) covering_.push_back(node.children[*number]);
    }
  }
}

void PatternIndex::computeRow(std::string_view name, Bits row) {
  collect(name);
  std::erase_if(covering_, [this](uint32_t at) { return nodes_[at].lists.empty(); });
  std::ranges::sort(covering_, {}, [this](uint32_t at) { return nodes_[at].rank; });
  std::ranges::fill(row, 0);
  for (const uint32_t at : covering_) {
    removeBits(row.first(width_), nodes_[at].lists);
    removeBits(row.last(width_), nodes_[at].lists);
    addBits(row, nodes_[at].answer);
  }
  if (!wildLists_.empty()) answerWildmats(name, row);
}

}  // namespace tidings
