// The highest number that each group may give. The bucket's manifest names a place in the log and a count, and whoever
// takes the site over starts that far above the high marks at that place. So the limits move on only once a manifest
// has been written. They are kept in a file, which may be behind the manifest but is never ahead. Thread-safe.
#pragma once

#include <mutex>

#include "catalog/groups.h"
#include "system/file_system.h"

namespace tidings {

class ReservedNumbers {
 public:
  // Without a sound file, nothing is reserved.
  ReservedNumbers(FileSystem& disk, std::string folder, uint64_t count);

  bool cover(std::span<const Link> links);
  // Of the group that has the fewest.
  uint64_t left(const Groups& groups);

  // Notes the high marks for the next manifest. If the count has been lowered, so are the limits, at once.
  void propose(const Groups& groups);
  // Must be called before that manifest is written.
  void saveIfLowered();
  // Once it has been.
  void confirm();

 private:
  struct Limits {
    uint64_t ofNewGroups = 0;
    std::vector<uint64_t> byGroup;

    [[nodiscard]] uint64_t of(size_t group) const { return group < byGroup.size() ? byGroup[group] : ofNewGroups; }
  };

  void save(const Limits& limits);

  FileSystem& disk_;
  const std::string folder_;
  const uint64_t count_;
  std::mutex mutex_;
  Limits limits_;
  std::optional<Limits> proposed_;
  bool lowered_ = false;
  Limits saved_;  // for the one caller of the last three
};

}  // namespace tidings
