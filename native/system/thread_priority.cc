#include "system/thread_priority.h"

#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#else
#include <pthread.h>
#endif

namespace tidings {

// A refusal only leaves the priority as it was.
void lowerThreadPriority() {
#ifdef __linux__
  // Linux keeps a nice value for each thread, and derives its priority at the disk from that.
  // At 10 it gets a tenth of a busy core, so its work still ends on a machine that is never idle.
  constexpr int kNice = 10;
  ::setpriority(PRIO_PROCESS, static_cast<id_t>(::syscall(SYS_gettid)), kNice);
#else
  ::pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#endif
}

}  // namespace tidings
