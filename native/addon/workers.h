// The addon's own threads. Work of any length runs on them, so that libuv's four stay free for health checks,
// passwords and files. A thread is started when none is idle, and ends when it has been idle for a while.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "addon/convert.h"

namespace tidings {

// A promise, and the work that fulfils it.
struct Task {
  void run();     // on any thread
  void finish();  // then on the event loop

  Napi::Promise::Deferred deferred;
  std::function<Answer()> work;
  Answer answer = nullptr;
  std::exception_ptr failure = nullptr;
};

class Workers : public std::enable_shared_from_this<Workers> {
 public:
  explicit Workers(size_t mostThreads) : mostThreads_(mostThreads) {}

  // On the event loop. The process stays alive until the promise is settled.
  Napi::Value run(Napi::Env env, std::function<Answer()> work);
  // From within such work: has the event loop call this, before it settles the promise.
  void tellLoop(std::function<void()> call);

 private:
  void work();
  void finish(Napi::Env env, Task& task);

  const size_t mostThreads_;
  size_t unfinished_ = 0;  // for the event loop alone
  std::mutex mutex_;
  std::condition_variable queued_;
  std::optional<Napi::ThreadSafeFunction> loop_;  // from the first task until Node.js ends
  std::deque<std::shared_ptr<Task>> tasks_;
  size_t threads_ = 0;
  size_t idle_ = 0;
};

}  // namespace tidings
