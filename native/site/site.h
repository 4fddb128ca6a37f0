// One open site. It only puts its parts together: whatever works on a site is given the parts that it uses.
#pragma once

#include "site/event_log.h"
#include "site/policy.h"

namespace tidings {

struct SiteOptions : FixedSettings {
  std::string folder;
  LiveSettings live;  // to start with
  StoreOptions store;
  uint64_t eventFileBytes = uint64_t{4} << 20;
};

struct Site {
  // Recovers the store. Until sys is applied, everything is accepted and nothing is fed.
  Site(FileSystem& disk, const SiteOptions& options)
      : settings(options, options.live),
        store(disk, options.folder, options.store),
        events{{disk, options.folder + "/refusals", options.eventFileBytes, options.clock},
               {disk, options.folder + "/remarks", options.eventFileBytes, options.clock}},
        policy(store, settings) {}

  Settings settings;
  Store store;
  Events events;
  Policy policy;
};

}  // namespace tidings
