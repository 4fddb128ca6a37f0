// The live group list with its marks. A group keeps its id and its high mark for good, even once removed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/group_index.h"
#include "log/records.h"
#include "system/name_map.h"

namespace tidings {

struct Group {
  std::string flag;  // as in active; empty if the group was removed
  uint64_t high = 0;
  int64_t created = 0;       // in seconds; of a removed group, when it was removed
  uint64_t highestGone = 0;  // no number up to this may be given to an imported article
  GroupIndex articles;
  uint64_t thinnedAt = 0;  // the count of all links gone when one of these last went; not stored

  [[nodiscard]] bool active() const { return !flag.empty(); }
  [[nodiscard]] uint64_t low() const { return articles.lowest().value_or(high + 1); }
};

class Groups {
 public:
  // Sets a group's flag, and raises its high mark if the definition's is higher.
  void define(const Definition& definition);
  [[nodiscard]] Definitions definitions() const;

  // Active or removed.
  [[nodiscard]] std::optional<uint32_t> idOf(std::string_view name) const {
    const auto number = names_.find(name);
    return number ? std::optional(idOfName_[*number]) : std::nullopt;
  }
  [[nodiscard]] std::optional<uint32_t> findActive(std::string_view name) const {
    const auto id = idOf(name);
    return id && groups_[*id].active() ? id : std::nullopt;
  }
  // The end of a group's chain of aliases, if that is active.
  [[nodiscard]] std::optional<uint32_t> resolve(uint32_t id) const;

  // Empty only if the record that defined the group was lost to damage.
  [[nodiscard]] std::string_view name(uint32_t id) const {
    return nameOfId_[id] == kUnnamed ? std::string_view() : names_.name(nameOfId_[id]);
  }
  Group& operator[](uint32_t id) { return groups_[id]; }
  const Group& operator[](uint32_t id) const { return groups_[id]; }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(groups_.size()); }
  [[nodiscard]] size_t activeCount() const { return activeCount_; }

  // For when up to `count` articles have been lost, and nobody knows their groups. Every group skips that many
  // numbers. So does every group that is made from now on, since its own record may have been lost too.
  void skipNumbers(uint64_t count);
  // The high mark that a new group starts with.
  [[nodiscard]] uint64_t highOfNew() const {
    const auto skipped = idOf(kSkipped);
    return skipped ? groups_[*skipped].high : 0;
  }

  uint32_t revision = 0;  // of active; 0 until it is first saved

 private:
  // No active file can name this group. It is never active, and only keeps the high mark for new groups.
  static constexpr std::string_view kSkipped = " skipped";
  static constexpr uint32_t kUnnamed = UINT32_MAX;

  NameMap names_;
  std::vector<uint32_t> idOfName_;
  std::vector<uint32_t> nameOfId_;
  std::vector<Group> groups_;
  size_t activeCount_ = 0;
};

}  // namespace tidings
