#include "system/freed_memory.h"

#include <atomic>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tidings {
namespace {

std::atomic<uint64_t>& timesGivenBack() {
  static std::atomic<uint64_t> times = 0;
  return times;
}

}  // namespace

FreedMemory::FreedMemory() : timesBefore_(timesGivenBack()) {}

void FreedMemory::giveBack() const {
  if (uint64_t times = timesBefore_; !timesGivenBack().compare_exchange_strong(times, times + 1)) return;
#ifdef __GLIBC__
  static_cast<void>(malloc_trim(0));
#endif
}

}  // namespace tidings
