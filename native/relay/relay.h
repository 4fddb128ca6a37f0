// One open site: its store, its settings and the policy in force. The verbs are in the files beside this one.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "policy/router.h"
#include "store/refusals.h"
#include "store/store.h"
#include "system/clock.h"
#include "system/spill.h"

namespace tidings {

enum class UnknownGroups : uint8_t { automatic, create, junk };

struct RelayOptions {
  std::string folder;
  std::string site;
  UnknownGroups unknownGroups = UnknownGroups::automatic;
  Limits limits;
  StoreOptions store;
  uint64_t refusalFileBytes = uint64_t{4} << 20;
  Clock clock = systemClock;
};

// Changed and read only under the store's lock.
struct Policy {
  std::shared_ptr<const Sys> sys;
  std::vector<uint32_t> siteOrder;  // of each site id in sys
  std::unique_ptr<Router> router;   // has a row for every group of the catalog

  void addMissingRows(const Groups& groups) const {
    while (router->groupCount() < groups.size()) router->addGroup(groups.name(router->groupCount()));
  }
};

class Relay {
 public:
  // Recovers the store. Until sys is applied, everything is accepted and nothing is fed.
  Relay(FileSystem& fileSystem, RelayOptions settings);

  [[nodiscard]] Scratch scratch() const { return {&disk, options.folder + "/scratch"}; }
  [[nodiscard]] Hash128 hashOf(std::string_view messageId) const;

  FileSystem& disk;
  const RelayOptions options;
  Store store;
  Refusals refusals;
  Policy policy;
  std::mutex policyChange;  // taken before the store's lock
};

}  // namespace tidings
