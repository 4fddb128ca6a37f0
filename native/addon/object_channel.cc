// The class ObjectChannel: carries reads of the bucket to the event loop, and waits for the bytes.
#include <condition_variable>

#include "addon/binding.h"

namespace tidings {
namespace {

class ObjectChannel final : public Objects {
 public:
  // `onRead` is called with a number for the answer, the key, the offset and the count of bytes.
  static std::shared_ptr<ObjectChannel> open(const Napi::Function& onRead) {
    auto channel = std::make_shared<ObjectChannel>();
    const auto function = Napi::ThreadSafeFunction::New(onRead.Env(), onRead, "tidings", 0, 1, [channel](Napi::Env) {
      const std::scoped_lock lock(channel->mutex_);
      channel->onRead_.reset();
      channel->answered_.notify_all();
    });
    function.Unref(onRead.Env());
    channel->onRead_ = function;
    return channel;
  }

  void read(const std::string& key, uint64_t offset, std::span<char> into) override {
    std::unique_lock lock(mutex_);
    const uint64_t number = ++reads_;
    Read asked{into, "the server is stopping"};
    waiting_[number] = &asked;
    const auto hand = [number, key, offset, count = into.size()](Napi::Env env, Napi::Function onRead) {
      onRead.Call({Napi::Value::From(env, number), Napi::Value::From(env, key), Napi::Value::From(env, offset),
                   Napi::Value::From(env, count)});
    };
    if (onRead_ && onRead_->NonBlockingCall(hand) == napi_ok)
      answered_.wait(lock, [&] { return !onRead_ || !waiting_.contains(number); });
    waiting_.erase(number);
    if (!asked.failure.empty()) throw TryLater(asked.failure);
  }

  void answer(uint64_t number, std::span<char> bytes, const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    const auto asked = waiting_.extract(number);
    if (!asked) return;
    Read& read = *asked.mapped();
    const bool whole = bytes.size() == read.into.size();
    read.failure =
        failure.empty() && !whole ? "the object store gave another count of bytes than was asked for" : failure;
    if (whole) std::ranges::copy(bytes, read.into.begin());
    answered_.notify_all();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    if (onRead_) onRead_->Release();
    onRead_.reset();
    answered_.notify_all();
  }

 private:
  struct Read {
    std::span<char> into;
    std::string failure;
  };

  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<Napi::ThreadSafeFunction> onRead_;  // until it is closed
  std::map<uint64_t, Read*> waiting_;
  uint64_t reads_ = 0;
};

}  // namespace

void bindObjectChannel(Napi::Env env, Functions& functions) {
  Methods<ObjectChannel> methods(env, "ObjectChannel");
  functions.sync("openObjectChannel", [](const Napi::Value& onRead) {
    auto channel = ObjectChannel::open(onRead.As<Napi::Function>());
    posixFileSystem().useObjects(channel);
    return channel;
  });
  functions.sync("freeChunk", [](const Napi::Value& chunk) { freeChunk(chunk.As<Napi::Buffer<char>>()); });
  methods.sync("answer", [](ObjectChannel& channel, uint64_t number, std::span<char> bytes,
                            const std::string& failure) { channel.answer(number, bytes, failure); });
  methods.sync("close", [](ObjectChannel& channel) { channel.close(); });
}

}  // namespace tidings
