// An NNTP connection and the thread that works it. JavaScript gives it one task at a time, and each may block.
#pragma once

#include <condition_variable>
#include <thread>

#include "addon/binding.h"
#include "wire/wire.h"

namespace tidings {

class Line {
 public:
  Line(Napi::Env env, int socket, Wire::Duration patience);
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  Napi::Value later(Napi::Env env, std::function<Answer()> work);

  Wire wire;
  std::weak_ptr<Relay> claimant;  // set by a task that may have claimed IDs there

 private:
  struct Task;
  void run();

  Napi::ThreadSafeFunction loop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Task>> tasks_;
  bool ending_ = false;
  std::thread thread_;
};

// Runs `work(line)` on the thread of the line that is the call's first argument.
template <typename Work>
Napi::Value withLine(Call call, Work work) {
  Line& line = *unwrap<Line>(call[0]);
  return line.later(call.Env(), [&line, work = std::move(work)]() -> Answer { return work(line); });
}

}  // namespace tidings
