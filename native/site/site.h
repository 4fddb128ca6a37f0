// One open site: its store, its settings and the policy in force. The verbs are in the files beside this one.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "intake/claims.h"
#include "policy/explist.h"
#include "policy/filter.h"
#include "policy/router.h"
#include "site/event_log.h"
#include "store/store.h"
#include "system/clock.h"
#include "system/spill.h"
#include "system/stopwatch.h"
#include "tree/spool_tree.h"

namespace tidings {

enum class UnknownGroups : uint8_t { automatic, create, junk };
enum class Cancels : uint8_t { locked, all, none };

// The settings that may change while the site runs, besides the budget.
struct Conduct {
  std::string site;
  UnknownGroups unknownGroups = UnknownGroups::automatic;
  int64_t holdMs = 14 * kMsPerDay;
  Cancels cancels = Cancels::locked;
  std::shared_ptr<Filters> filters;  // null if none is on
};

struct RelayOptions {
  std::string folder;
  Conduct conduct;  // to start with
  std::string archive;
  std::string spoolTree;      // empty for none
  bool expiresEarly = false;  // someone watches the room and runs expire, so with eviction an upload may wait for it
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

// Where the expire that is under way has got to.
struct Progress {
  std::atomic<Stage> stage = Stage::scan;
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;

  void set(Stage now, uint64_t count, uint64_t outOf) {
    stage = now;
    done = count;
    total = outOf;
  }
};

class Relay {
 public:
  // Recovers the store. Until sys is applied, everything is accepted and nothing is fed.
  Relay(FileSystem& fileSystem, RelayOptions settings);
  // Ends any expire at its next step, and closes the store.
  void close();

  Conduct conduct();
  // An upload or an expire that is under way keeps to what it began with.
  void setConduct(Conduct conduct);

  [[nodiscard]] Scratch scratch() const { return {&disk, options.folder + "/scratch"}; }
  [[nodiscard]] Hash128 hashOf(std::string_view messageId) const;

  FileSystem& disk;
  const RelayOptions options;
  Store store;
  Refusals refusals;
  Refusals remarks;  // what happened to accepted articles later: the source is the neighbour that replied, if any
  Claims claims;
  Policy policy;
  std::map<std::string, uint64_t> filterHits;  // by name, since they were last collected; under the store's lock
  std::shared_ptr<const Explist> explist = std::make_shared<Explist>();  // also under the store's lock
  std::mutex policyChange;                                               // taken before the store's lock
  std::mutex expiring;                                                   // likewise
  Progress progress;
  std::atomic<bool> closing = false;
  std::unique_ptr<SpoolTree> tree;  // null if there is none

 private:
  void addRequiredGroups();

  std::mutex conductChange_;
  Conduct conduct_ = options.conduct;
};

}  // namespace tidings
