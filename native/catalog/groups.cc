#include "catalog/groups.h"

#include <algorithm>

#include "article/limits.h"

namespace tidings {

void Groups::define(const Definition& definition) {
  if (definition.id >= size()) {
    Group fresh;
    fresh.high = fresh.highestGone = highOfNew();
    groups_.resize(size_t{definition.id} + 1, fresh);
    nameOfId_.resize(groups_.size(), kUnnamed);
  }
  if (!definition.name.empty()) {
    const uint32_t number = names_.add(definition.name);
    idOfName_.resize(names_.size());
    idOfName_[number] = definition.id;
    nameOfId_[definition.id] = number;
  }
  Group& group = groups_[definition.id];
  if (!group.active() || definition.flag.empty()) group.created = definition.created;
  activeCount_ -= group.active() ? 1U : 0U;
  group.flag = definition.flag;
  activeCount_ += group.active() ? 1U : 0U;
  group.high = std::max(group.high, definition.high);
}

void Groups::skipNumbers(uint64_t count) {
  if (!idOf(kSkipped)) define({size(), std::string(kSkipped), "", 0});
  for (Group& group : groups_) group.highestGone = group.high += std::min(count, kHighestNumber - group.high);
}

Definitions Groups::definitions() const {
  Definitions all{revision, {}};
  all.changes.reserve(size());
  for (uint32_t id = 0; id < size(); ++id) {
    all.changes.push_back({id, std::string(name(id)), groups_[id].flag, groups_[id].high, groups_[id].created});
  }
  return all;
}

std::optional<uint32_t> Groups::resolve(uint32_t id) const {
  for (uint32_t steps = 0; steps < size(); ++steps) {
    const std::string_view flag = groups_[id].flag;
    if (!flag.starts_with('=')) return id;
    const auto next = findActive(flag.substr(1));
    if (!next) break;
    id = *next;
  }
  return std::nullopt;
}

}  // namespace tidings
