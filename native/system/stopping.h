// Work on an open store ends when that is closed. Long work that needs no store ends by this flag.
#pragma once

#include <atomic>

#include "system/errors.h"

namespace tidings {

inline std::atomic<bool> serverIsStopping = false;

inline void throwIfStopping() {
  if (serverIsStopping) throw TryLater("the server is stopping");
}

}  // namespace tidings
