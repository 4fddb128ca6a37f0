// What a dry run files into: the policy that it tries, and all that it would have changed in the store so far. So each
// article meets the groups, numbers and IDs that the ones before it would have left. Serves one source at a time.
#pragma once

#include <unordered_map>

#include "intake/candidate.h"
#include "site/policy.h"

namespace tidings {

class Rehearsal {
 public:
  // It starts from the policy in force.
  Rehearsal(Store& store, const Policy& policy);

  // These throw BadRequest if the text has errors. An active adds to the groups and changes them, and removes none.
  void trySys(std::string_view text, std::string_view siteName, const Limits& limits);
  void tryActive(Store& store, std::string_view text, const Limits& limits);
  void tryExplist(std::string_view text);

  // Copies from the store the groups that an article could be filed in. groups() has no others, and ids of its own.
  void meetGroups(const ReadView& view, const Candidate& candidate);
  [[nodiscard]] const Groups& groups() const { return groups_; }
  [[nodiscard]] size_t activeCount(const ReadView& view) const { return view.groups().activeCount() + added_; }
  [[nodiscard]] bool activeSaved(const ReadView& view) const { return activeTried_ || view.activeRevision() != 0; }
  [[nodiscard]] bool isTaken(const ReadView& view, uint32_t group, uint64_t number) const;
  [[nodiscard]] const Sys& sys() const { return sys_; }
  [[nodiscard]] const std::shared_ptr<const Explist>& explist() const { return explist_; }
  Router& router();

  [[nodiscard]] bool hasFiled(const Hash128& id) const;
  // The arrival, in seconds, of an ID that was remembered and has no article yet. Otherwise 0.
  [[nodiscard]] int64_t remembered(const Hash128& id) const;

  uint32_t addGroup(std::string_view name) { return define(name, "y", 0); }
  void file(const Hash128& id, std::span<const Link> links);
  // Returns false if the ID is known already.
  bool remember(const Remembered& one) {
    return ids_.try_emplace(one.id.low, std::max<int64_t>(one.arrival, 1)).second;
  }

 private:
  static constexpr int64_t kFiled = INT64_MIN;

  void meet(const Groups& stored, std::string_view name);
  uint32_t define(std::string_view name, std::string_view flag, uint64_t high);

  Sys sys_;
  std::unique_ptr<Router> router_;  // null until it is needed
  std::shared_ptr<const Explist> explist_;
  Groups groups_;
  size_t added_ = 0;
  bool activeTried_ = false;
  std::unordered_map<uint64_t, int64_t> ids_;  // by half of the hash: an arrival, or kFiled
};

}  // namespace tidings
