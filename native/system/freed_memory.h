// Hands freed memory back to the system. glibc keeps what lies between blocks that are still in use, so without this
// a crowd of connections would cost as much when idle as it did when busy.
#pragma once

#include <cstdint>

namespace tidings {

// Made just after much has been freed.
class FreedMemory {
 public:
  FreedMemory();

  // Does nothing if another thread has done it since. So threads that each wait a second first do it once a second.
  void giveBack() const;

 private:
  uint64_t timesBefore_;
};

}  // namespace tidings
