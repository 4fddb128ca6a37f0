#include "addon/workers.h"

#include <system_error>
#include <thread>

#include "system/errors.h"

namespace tidings {

constexpr std::chrono::seconds kWorkerIdleTime{10};

void Task::run() {
  try {
    answer = work();
  } catch (...) {
    failure = std::current_exception();
  }
  work = nullptr;
}

void Task::finish() {
  const Napi::Env env = deferred.Env();
  try {
    if (failure) std::rethrow_exception(failure);
    deferred.Resolve(std::exchange(answer, nullptr)(env));
  } catch (...) {
    deferred.Reject(errorOf(env, std::current_exception()));
  }
}

Napi::Value Workers::run(Napi::Env env, std::function<Answer()> work) {
  std::unique_lock lock(mutex_);
  if (!loop_) {
    loop_ =
        Napi::ThreadSafeFunction::New(env, Napi::Function(), "tidings", 0, 1, [self = shared_from_this()](Napi::Env) {
          const std::scoped_lock ending(self->mutex_);
          self->loop_.reset();
        });
    loop_->Unref(env);
  }
  if (idle_ <= tasks_.size() && threads_ < mostThreads_) {
    try {
      std::thread([self = shared_from_this()] { self->work(); }).detach();
      ++threads_;
    } catch (const std::system_error& error) {
      if (threads_ == 0) throw TryLater(std::string("cannot start a thread: ") + error.what());
    }
  }
  const auto task = std::make_shared<Task>(Task{Napi::Promise::Deferred(env), std::move(work)});
  tasks_.push_back(task);
  if (unfinished_++ == 0) loop_->Ref(env);
  lock.unlock();
  queued_.notify_one();
  return task->deferred.Promise();
}

void Workers::tellLoop(std::function<void()> call) {
  const std::scoped_lock lock(mutex_);
  if (!loop_) return;
  loop_->NonBlockingCall([call = std::move(call)](Napi::Env env, Napi::Function /*none*/) {
    if (env != nullptr) call();
  });
}

void Workers::work() {
  for (std::unique_lock lock(mutex_);;) {
    ++idle_;
    const bool wanted = queued_.wait_for(lock, kWorkerIdleTime, [this] { return !tasks_.empty(); });
    --idle_;
    if (!wanted) {
      --threads_;
      return;
    }
    const std::shared_ptr<Task> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task->run();
    lock.lock();
    if (!loop_) continue;
    loop_->NonBlockingCall([this, task](Napi::Env env, Napi::Function /*none*/) {
      if (env != nullptr) finish(env, *task);
    });
  }
}

void Workers::finish(Napi::Env env, Task& task) {
  if (--unfinished_ == 0 && loop_) loop_->Unref(env);
  task.finish();
}

}  // namespace tidings
