#include "catalog/group_index.h"

#include <algorithm>

namespace tidings {

constexpr size_t kBlockSteps = 1024;

void GroupIndex::add(uint64_t number, uint64_t sequence) {
  ++count_;
  if (!blocks_.empty() && number <= blocks_.back().number + blocks_.back().steps.back().number) {
    insert(number, sequence);
    return;
  }
  if (blocks_.empty() || blocks_.back().steps.size() >= kBlockSteps || number - blocks_.back().number >= kErased ||
      sequence - blocks_.back().sequence >= kErased) {
    blocks_.push_back({number, sequence, {}});
  }
  Block& block = blocks_.back();
  block.steps.push_back(
      {static_cast<uint32_t>(number - block.number), static_cast<uint32_t>(sequence - block.sequence)});
}

void GroupIndex::insert(uint64_t number, uint64_t sequence) {
  if (Block& first = blocks_.front(); number < first.number) {
    if (first.number + first.steps.back().number - number >= kErased) {
      blocks_.insert(blocks_.begin(), {number, sequence, {{0, 0}}});
      return;
    }
    for (Step& step : first.steps) step.number += static_cast<uint32_t>(first.number - number);
    first.number = number;
  }
  const auto at =
      static_cast<size_t>(std::ranges::upper_bound(blocks_, number, {}, &Block::number) - blocks_.begin()) - 1;
  Block& block = blocks_[at];
  const uint64_t wanted = number - block.number;
  auto step = std::ranges::lower_bound(block.steps, wanted, {}, [](Step one) { return uint64_t{one.number}; });
  if (step != block.steps.end() && step->number == wanted) {
    step = block.steps.erase(step);
    --block.erased;
  }
  if (wanted < kErased && sequence - block.sequence < kErased) {
    block.steps.insert(step, {static_cast<uint32_t>(wanted), static_cast<uint32_t>(sequence - block.sequence)});
    if (block.steps.size() > 2 * kBlockSteps) split(at, kBlockSteps);
  } else {
    split(at, static_cast<size_t>(step - block.steps.begin()));
    blocks_.insert(std::ranges::upper_bound(blocks_, number, {}, &Block::number), {number, sequence, {{0, 0}}});
  }
}

// Either half is dropped if it has no article left.
void GroupIndex::split(size_t block, size_t step) {
  const Block whole = std::move(blocks_[block]);
  auto at = blocks_.erase(blocks_.begin() + static_cast<ptrdiff_t>(block));
  for (const std::span<const Step> half : {std::span(whole.steps).subspan(step), std::span(whole.steps).first(step)}) {
    Block part{0, whole.sequence, {}};
    for (const Step one : half) {
      if (one.sequence == kErased) continue;
      if (part.steps.empty()) part.number = whole.number + one.number;
      part.steps.push_back({static_cast<uint32_t>(whole.number + one.number - part.number), one.sequence});
    }
    if (!part.steps.empty()) at = blocks_.insert(at, std::move(part));
  }
}

std::optional<GroupIndex::Place> GroupIndex::locate(uint64_t number) const {
  auto block = std::ranges::upper_bound(blocks_, number, {}, &Block::number);
  if (block == blocks_.begin()) return std::nullopt;
  --block;
  const uint64_t wanted = number - block->number;
  const std::vector<Step>& steps = block->steps;
  uint64_t at = wanted - steps.front().number;  // right unless there are gaps
  if (at >= steps.size() || steps[at].number != wanted) {
    const auto found = std::ranges::lower_bound(steps, wanted, {}, [](Step step) { return uint64_t{step.number}; });
    at = static_cast<uint64_t>(found - steps.begin());
  }
  if (at == steps.size() || steps[at].number != wanted || steps[at].sequence == kErased) return std::nullopt;
  return Place{static_cast<size_t>(block - blocks_.begin()), at};
}

std::optional<uint64_t> GroupIndex::find(uint64_t number) const {
  const auto place = locate(number);
  if (!place) return std::nullopt;
  return blocks_[place->block].sequence + blocks_[place->block].steps[place->step].sequence;
}

// A block is packed once most of it is erased, so a few lasting articles do not pin much memory.
void GroupIndex::erase(uint64_t number) {
  const auto place = locate(number);
  if (!place) return;
  --count_;
  Block& block = blocks_[place->block];
  block.steps[place->step].sequence = kErased;
  if (++block.erased * 4 < block.steps.size() * 3) return;
  std::erase_if(block.steps, [](Step step) { return step.sequence == kErased; });
  block.steps.shrink_to_fit();
  block.erased = 0;
  if (block.steps.empty()) blocks_.erase(blocks_.begin() + static_cast<ptrdiff_t>(place->block));
}

std::vector<uint64_t> GroupIndex::before(uint64_t number, size_t limit) const {
  std::vector<uint64_t> numbers;
  for (auto block = std::ranges::lower_bound(blocks_, number, {}, &Block::number); block != blocks_.begin();) {
    --block;
    for (size_t i = block->steps.size(); i-- > 0;) {
      if (numbers.size() == limit) return numbers;
      const Step step = block->steps[i];
      if (step.sequence != kErased && block->number + step.number < number)
        numbers.push_back(block->number + step.number);
    }
  }
  return numbers;
}

std::vector<uint64_t> GroupIndex::from(uint64_t number, size_t limit) const {
  std::vector<uint64_t> numbers;
  auto block = std::ranges::upper_bound(blocks_, number, {}, &Block::number);
  for (block -= block == blocks_.begin() ? 0 : 1; block != blocks_.end(); ++block) {
    for (const Step step : block->steps) {
      if (numbers.size() == limit) return numbers;
      if (step.sequence != kErased && block->number + step.number >= number)
        numbers.push_back(block->number + step.number);
    }
  }
  return numbers;
}

std::optional<uint64_t> GroupIndex::lowest() const {
  if (blocks_.empty()) return std::nullopt;
  const Block& block = blocks_.front();
  return block.number + std::ranges::find_if(block.steps, [](Step step) { return step.sequence != kErased; })->number;
}

}  // namespace tidings
