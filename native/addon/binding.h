// Makes C++ functions and objects known to JavaScript. A binding is a lambda whose parameters say how its arguments
// are converted, and whose result becomes the answer. server/core/addon.ts declares the other side.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "addon/workers.h"
#include "system/errors.h"

namespace tidings {

using Call = const Napi::CallbackInfo&;

// `loop` is at once. `workers` is on the addon's own threads. `pool` is on libuv's, which is never kept busy: it is
// for the few short questions that must be answered while every worker is taken.
enum class Where : uint8_t { loop, workers, pool };

// But for `loop`, it gives a promise.
Napi::Value runOn(Where where, Napi::Env env, std::function<Answer()> work);

struct AddonState {
  std::map<const void*, Napi::FunctionReference> constructors;  // of handles, by an address that only that class has
  std::shared_ptr<Workers> workers = std::make_shared<Workers>(32);
  // An upload waits for its sender, so it must not wait for a thread. The setting max-uploads bounds these.
  std::shared_ptr<Workers> uploaders = std::make_shared<Workers>(SIZE_MAX);
};

// The JavaScript object that holds a T. It lets go at release(), since collection may be long in coming.
template <typename T>
class Handle : public Napi::ObjectWrap<Handle<T>> {
 public:
  explicit Handle(Call call) : Napi::ObjectWrap<Handle>(call) {}

  static Napi::FunctionReference& constructor(Napi::Env env) {
    static const char kOwn = 0;
    return env.GetInstanceData<AddonState>()->constructors[&kOwn];
  }

  static std::shared_ptr<T>& of(const Napi::Value& value) {
    const auto object = value.As<Napi::Object>();
    if (!object.InstanceOf(constructor(value.Env()).Value())) throw std::logic_error("that is another kind of handle");
    return Handle::Unwrap(object)->held_;
  }

 private:
  std::shared_ptr<T> held_;
};

template <typename T>
void convert(const Napi::Value& value, std::shared_ptr<T>& held) {
  held = Handle<T>::of(value);
  if (!held) throw TryLater("the store is closed");
}

template <typename T>
void convert(const Napi::Value& value, std::optional<std::shared_ptr<T>>& maybe) {
  if (!value.IsUndefined()) convert(value, maybe.emplace());
}

template <typename T>
Answer answerOf(std::shared_ptr<T> held) {
  return [held = std::move(held)](Napi::Env env) -> Napi::Value {
    if (!held) return env.Null();
    const Napi::Object object = Handle<T>::constructor(env).New({});
    Handle<T>::of(object) = held;
    return object;
  };
}

template <typename T>
Answer answerOf(std::optional<T> maybe) {
  return maybe ? answerOf(std::move(*maybe)) : answerOf(jsonNull());
}

// Converts the call's arguments now. The result calls `function(leading..., arguments...)`, and makes its answer.
template <typename... Arguments, typename Function, typename... Leading>
std::function<Answer()> workOf(Call call, Function function, Leading&... leading) {
  std::tuple<std::decay_t<Arguments>...> arguments;
  std::apply([&call, next = size_t{0}](auto&... each) mutable { (convert(call[next++], each), ...); }, arguments);
  return [function, &leading..., arguments = std::move(arguments)] {
    const auto run = [&](const auto&... each) { return function(leading..., each...); };
    if constexpr (std::is_void_v<decltype(std::apply(run, arguments))>) {
      std::apply(run, arguments);
      return Answer([](Napi::Env env) { return env.Undefined(); });
    } else {
      return answerOf(std::apply(run, arguments));
    }
  };
}

// Failures of `body` are thrown as errors with codes.
void addFunction(Napi::Object to, const char* name, std::function<Napi::Value(Call)> body);

// Functions of the module. One that is `async` runs on a worker, and gives a promise.
class Functions {
 public:
  explicit Functions(Napi::Object exports) : exports_(exports) {}

  void sync(const char* name, auto lambda) { add(name, +lambda, Where::loop); }
  void async(const char* name, auto lambda) { add(name, +lambda, Where::workers); }

 private:
  template <typename Result, typename... Arguments>
  void add(const char* name, Result (*function)(Arguments...), Where where) {
    addFunction(exports_, name, [function, where](Call call) {
      return runOn(where, call.Env(), workOf<Arguments...>(call, function));
    });
  }

  Napi::Object exports_;
};

// The methods of the class that holds a T. Each takes the T first. A T with a later() runs its own `async` methods.
template <typename T>
class Methods {
 public:
  Methods(Napi::Env env, const char* name) {
    const Napi::Function made = Handle<T>::DefineClass(env, name, {});
    Handle<T>::constructor(env) = Napi::Persistent(made);
    prototype_ = made.Get("prototype").As<Napi::Object>();
    addFunction(prototype_, "release", [](Call call) {
      Handle<T>::of(call.This()).reset();
      return call.Env().Undefined();
    });
  }

  void sync(const char* name, auto lambda) { add(name, +lambda, Where::loop); }
  void async(const char* name, auto lambda) { add(name, +lambda, Where::workers); }
  void urgent(const char* name, auto lambda) { add(name, +lambda, Where::pool); }

 private:
  template <typename Result, typename... Arguments>
  void add(const char* name, Result (*function)(T&, Arguments...), Where where) {
    addFunction(prototype_, name, [function, where](Call call) {
      std::shared_ptr<T> self;
      convert(call.This(), self);
      auto work = workOf<Arguments...>(call, function, *self);
      if (where == Where::loop) return work()(call.Env());
      if constexpr (requires { &T::later; }) {
        return self->later(call.Env(), std::move(work));
      } else {
        return runOn(where, call.Env(), [self, work = std::move(work)] { return work(); });
      }
    });
  }

  Napi::Object prototype_;
};

class Grant;
using GrantHandle = const std::shared_ptr<Grant>&;

struct RunningSite;
using SiteMethods = Methods<RunningSite>;

// Each is in the file of that name. Those that define a class also add the method of Site that makes one.
// Frees a chunk of an HTTP body, unless it shares its memory. Left to the garbage collector, every few megabytes of
// chunks would cost a collection of the whole heap.
inline void freeChunk(const Napi::Buffer<char>& chunk) {
  if (Napi::ArrayBuffer memory = chunk.ArrayBuffer(); memory.ByteLength() == chunk.Length()) memory.Detach();
}

void bindSite(Functions& functions, SiteMethods& methods);
void bindSiteArticles(SiteMethods& methods);
void bindSiteCopy(Functions& functions, SiteMethods& methods);
void bindSiteExpire(SiteMethods& methods);
void bindSiteFeeds(SiteMethods& methods);
void bindSiteGroups(SiteMethods& methods);
void bindSitePolicy(SiteMethods& methods);
void bindSiteReaders(SiteMethods& methods);
void bindSiteSearch(SiteMethods& methods);
void bindAccess(Napi::Env env, Functions& functions, SiteMethods& site);
void bindLongArticle(Napi::Env env);
void bindUpload(Napi::Env env, SiteMethods& site);
void bindOutgoingBatch(Napi::Env env, SiteMethods& site);
void bindInnMove(Napi::Env env, SiteMethods& site);
void bindTransfer(Napi::Env env, SiteMethods& site);
void bindNntpConnection(Napi::Env env, Functions& functions);
void bindDataFolder(Napi::Env env, Functions& functions);
void bindFormats(Napi::Env env, Functions& functions);
void bindObjectChannel(Napi::Env env, Functions& functions);
void bindScriptChannel(Napi::Env env, Functions& functions);
void bindSiteRemovals(SiteMethods& methods);
void bindTrials(Functions& functions);

}  // namespace tidings
