// What every binding needs: handles, arguments, and running a call off the event loop.
// server/core/addon.ts is the JavaScript side of these functions.
#pragma once

#include <napi.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "addon/json.h"
#include "intake/candidate.h"
#include "system/stopwatch.h"

namespace tidings {

using Call = const Napi::CallbackInfo&;

// A native object held by JavaScript. It is let go of explicitly, since collection may be long in coming.
template <typename T>
Napi::Value wrap(Napi::Env env, std::shared_ptr<T> object) {
  using Holder = std::shared_ptr<T>;
  return Napi::External<Holder>::New(env, new Holder(std::move(object)), [](Napi::Env, Holder* held) { delete held; });
}

template <typename T>
std::shared_ptr<T>& unwrap(const Napi::Value& handle) {
  std::shared_ptr<T>& object = *handle.As<Napi::External<std::shared_ptr<T>>>().Data();
  if (object) return object;
  Napi::Error error = Napi::Error::New(handle.Env(), "the store is closed");
  error.Set("code", "TRY_LATER");
  throw error;  // NOLINT(*-throw-by-value-catch-by-reference, cert-err*): it has a property to be set first
}

// A string as UTF-8, or the bytes of a Buffer.
std::string textOf(const Napi::Value& value);
uint64_t numberOf(const Napi::Value& value);
Origin originOf(const Napi::Value& value);
FilterRule filterRuleOf(const Napi::Value& value);

// An Error whose code is TRY_LATER, BAD_DATA or BAD_REQUEST, if the failure is one of those.
Napi::Value errorOf(Napi::Env env, const std::exception_ptr& failure);

// JSON text, a Buffer, or whatever a function makes on the event loop.
using Answer = std::variant<Json, std::string, std::function<Napi::Value(Napi::Env)>>;

void settlePromise(const Napi::Promise::Deferred& deferred, const Answer& answer, const std::exception_ptr& failure);

// Runs `work` on the thread pool, and settles a promise with its answer.
Napi::Value later(Napi::Env env, std::function<Answer()> work);

// The same for work on the relay that is the call's first argument.
template <typename Work>
Napi::Value withRelay(Call call, Work work) {
  return later(call.Env(),
               [relay = unwrap<Relay>(call[0]), work = std::move(work)]() -> Answer { return work(*relay); });
}

void writeStages(Json& json, const Stopwatch& watch, std::initializer_list<Stage> stages);
void writeOccasion(Json& json, const Occasion& occasion);

void bind(Napi::Object exports, const char* name, Napi::Value (*function)(Call));
void bindSite(Napi::Object exports);
void bindUploads(Napi::Object exports);
void bindPolicy(Napi::Object exports);
void bindFeeds(Napi::Object exports);
void bindReading(Napi::Object exports);
void bindExpire(Napi::Object exports);
void bindGroups(Napi::Object exports);
void bindFormats(Napi::Object exports);
void bindTrials(Napi::Object exports);
void bindTransfer(Napi::Object exports);
void bindUpkeep(Napi::Object exports);
void bindLines(Napi::Object exports);
void bindTransit(Napi::Object exports);
void bindReaders(Napi::Object exports);
void bindHousekeeping(Napi::Object exports);

}  // namespace tidings
