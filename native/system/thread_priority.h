#pragma once

namespace tidings {

// Has the calling thread give way to all others, at the processor and at the disk. It cannot be undone, and such a
// thread must take no lock that others wait for.
void lowerThreadPriority();

}  // namespace tidings
