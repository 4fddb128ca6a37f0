#include "addon/nntp_connection.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

namespace tidings {

struct Line::Task {
  Napi::Promise::Deferred deferred;
  std::function<Answer()> work;
  Answer answer;
  std::exception_ptr failure;
};

Line::Line(Napi::Env env, int socket, Wire::Duration patience) : wire(socket, patience), thread_([this] { run(); }) {
  loop_ = Napi::ThreadSafeFunction::New(env, Napi::Function(), "nntp", 0, 1);
}

Line::~Line() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
    if (!tasks_.empty()) wire.abort();
  }
  changed_.notify_one();
  thread_.join();
  loop_.Release();
}

Napi::Value Line::later(Napi::Env env, std::function<Answer()> work) {
  const auto task = std::make_shared<Task>(Task{Napi::Promise::Deferred(env), std::move(work), {}, {}});
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(task);
  }
  changed_.notify_one();
  return task->deferred.Promise();
}

void Line::run() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return ending_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::shared_ptr<Task> task = tasks_.front();
    lock.unlock();
    try {
      task->answer = task->work();
    } catch (...) {
      task->failure = std::current_exception();
    }
    task->work = nullptr;
    lock.lock();
    tasks_.pop_front();
    loop_.NonBlockingCall([task](Napi::Env env, Napi::Function /*none*/) {
      if (env != nullptr) settlePromise(task->deferred, task->answer, task->failure);
    });
  }
}

namespace {

[[noreturn]] void lackOf(Napi::Env env, const std::string& cause) {
  throw Napi::Error(env, errorOf(env, std::make_exception_ptr(TryLater("cannot take a connection: " + cause))));
}

// openLine(descriptor, patience) works on a copy of the descriptor. For -1 it makes a pair of sockets, and gives the
// other end as `far`.
Napi::Value openLine(Call call) {
  const Napi::Env env = call.Env();
  const int given = call[0].As<Napi::Number>().Int32Value();
  std::array<int, 2> ends = {given < 0 ? -1 : fcntl(given, F_DUPFD_CLOEXEC, 0), -1};
  if (given < 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0) {
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  if (ends[0] < 0) lackOf(env, std::generic_category().message(errno));
  Napi::Object result = Napi::Object::New(env);
  try {
    result.Set("line", wrap(env, std::make_shared<Line>(env, ends[0], Wire::Duration(numberOf(call[1])))));
  } catch (const std::system_error& error) {
    if (ends[1] >= 0) ::close(ends[1]);
    lackOf(env, error.what());
  }
  result.Set("far", ends[1]);
  return result;
}

Napi::Value readLine(Call call) {
  return withLine(call, [take = call[1].ToBoolean().Value()](Line& line) {
    std::string text(line.wire.awaitLine());
    if (take) line.wire.in.dropLine();
    return text;
  });
}

// The bytes, or their count if that passes the limit.
Napi::Value readBlock(Call call) {
  return withLine(call, [limit = numberOf(call[1])](Line& line) -> Answer {
    const Inbox::Block block = line.wire.awaitBlock(limit);
    if (block.size > block.bytes.size()) return Json().value(block.size);
    return std::string(block.bytes);
  });
}

Napi::Value writeLine(Call call) {
  return withLine(call, [bytes = textOf(call[1])](Line& line) {
    line.wire.out += bytes;
    line.wire.send(0);
    return jsonNull();
  });
}

Napi::Value finishLine(Call call) {
  return withLine(call, [bytes = textOf(call[1]), connection = static_cast<uint32_t>(numberOf(call[2]))](Line& line) {
    try {
      if (const std::shared_ptr<Relay> relay = line.claimant.lock()) {
        const Store::Access catalog(relay->store);
        relay->claims.releaseAll(connection);
      }
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): a store that has failed forgets its claims anyway
    }
    line.wire.out += bytes;
    line.wire.finish();
    return jsonNull();
  });
}

Napi::Value interruptLine(Call call) {
  Wire& wire = unwrap<Line>(call[0])->wire;
  call[1].ToBoolean() ? wire.abort() : wire.stopReading();
  return call.Env().Undefined();
}

Napi::Value closeLine(Call call) {
  unwrap<Line>(call[0]).reset();
  return call.Env().Undefined();
}

}  // namespace

void bindLines(Napi::Object exports) {
  bind(exports, "openLine", openLine);
  bind(exports, "readLine", readLine);
  bind(exports, "readBlock", readBlock);
  bind(exports, "writeLine", writeLine);
  bind(exports, "finishLine", finishLine);
  bind(exports, "interruptLine", interruptLine);
  bind(exports, "closeLine", closeLine);
}

}  // namespace tidings
