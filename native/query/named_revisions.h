// Which revisions of sys the stored articles name, and so which ones their traces need.
#pragma once

#include "store/store.h"

namespace tidings {

// No stored article names an earlier one, and none that is yet to come will.
uint32_t oldestSysRevision(Store& store);

}  // namespace tidings
