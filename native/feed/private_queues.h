// Articles that were queued before their hierarchy was made private.
#pragma once

#include "site/policy.h"

namespace tidings {

// Takes out of each feed what its entries in sys give it only by a hierarchy that `closed` closes to them. Returns how
// many queue entries that is. A dry run only counts.
uint64_t dropClosed(Store& store, const Policy& policy, const PrivateHierarchies& closed, bool dryRun);

}  // namespace tidings
