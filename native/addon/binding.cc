#include "addon/binding.h"

#include "site/policy.h"

namespace tidings {
namespace {

class Job final : public Napi::AsyncWorker {
 public:
  Job(Napi::Env env, std::function<Answer()> work)
      : AsyncWorker(env, "tidings"), deferred_(env), work_(std::move(work)) {}

  [[nodiscard]] Napi::Promise promise() const { return deferred_.Promise(); }

 protected:
  void Execute() override {
    try {
      answer_ = work_();
    } catch (...) {
      failure_ = std::current_exception();
    }
    work_ = nullptr;
  }

  void OnOK() override { settlePromise(deferred_, answer_, failure_); }

 private:
  Napi::Promise::Deferred deferred_;
  std::function<Answer()> work_;
  Answer answer_;
  std::exception_ptr failure_;
};

Napi::Object bindAll(Napi::Env /*env*/, Napi::Object exports) {
  for (const auto group :
       {bindSite, bindUploads, bindPolicy, bindFeeds, bindReading, bindExpire, bindGroups, bindTrials, bindTransfer,
        bindUpkeep, bindLines, bindTransit, bindReaders, bindHousekeeping, bindFormats})
    group(exports);
  return exports;
}

}  // namespace

std::string textOf(const Napi::Value& value) {
  if (!value.IsBuffer()) return value.As<Napi::String>().Utf8Value();
  const auto buffer = value.As<Napi::Buffer<char>>();
  return buffer.Length() == 0 ? std::string() : std::string(buffer.Data(), buffer.Length());
}

uint64_t numberOf(const Napi::Value& value) {
  bool lossless = false;
  if (value.IsBigInt()) return value.As<Napi::BigInt>().Uint64Value(&lossless);
  return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value());
}

Origin originOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  Origin origin{numberOf(given.Get("run")), textOf(given.Get("source")), textOf(given.Get("peer")),
                given.Get("admin").ToBoolean()};
  try {
    if (given.Get("groups").IsString()) origin.groups = requirePatterns(textOf(given.Get("groups")));
  } catch (const BadRequest&) {
    throw Napi::Error(value.Env(), errorOf(value.Env(), std::current_exception()));
  }
  return origin;
}

Napi::Value errorOf(Napi::Env env, const std::exception_ptr& failure) {
  const auto coded = [env](const char* message, const char* code) {
    const Napi::Error error = Napi::Error::New(env, message);
    error.Value().Set("code", code);
    return error.Value();
  };
  try {
    std::rethrow_exception(failure);
  } catch (const TryLater& error) {
    return coded(error.what(), "TRY_LATER");
  } catch (const std::bad_alloc&) {
    return coded("the server is out of memory", "TRY_LATER");
  } catch (const BadData& error) {
    return coded(error.what(), "BAD_DATA");
  } catch (const BadRequest& error) {
    return coded(error.what(), "BAD_REQUEST");
  } catch (const std::exception& error) {
    return coded(error.what(), "INTERNAL");
  }
}

void settlePromise(const Napi::Promise::Deferred& deferred, const Answer& answer, const std::exception_ptr& failure) {
  const Napi::Env env = deferred.Env();
  if (failure) {
    deferred.Reject(errorOf(env, failure));
  } else if (const auto* json = std::get_if<Json>(&answer)) {
    deferred.Resolve(Napi::String::New(env, json->text));
  } else if (const auto* bytes = std::get_if<std::string>(&answer)) {
    deferred.Resolve(Napi::Buffer<char>::Copy(env, bytes->data(), bytes->size()));
  } else {
    deferred.Resolve(std::get<2>(answer)(env));
  }
}

Napi::Value later(Napi::Env env, std::function<Answer()> work) {
  auto* job = new Job(env, std::move(work));  // deletes itself
  job->Queue();
  return job->promise();
}

void writeStages(Json& json, const Stopwatch& watch, std::initializer_list<Stage> stages) {
  constexpr std::array<std::string_view, kStageCount> kNames = {"input", "decompress", "parse",   "route",
                                                                "read",  "compress",   "write",   "sync",
                                                                "scan",  "archive",    "reclaim", "tree"};
  json.key("stages").object([&] {
    for (const Stage stage : stages) json.field(kNames.at(static_cast<size_t>(stage)), watch.seconds(stage));
  });
}

void writeOccasion(Json& json, const Occasion& occasion) {
  json.field("time", occasion.timeMs).field("source", occasion.source).field("run", occasion.run);
  json.field("sysRevision", occasion.sysRevision).field("activeRevision", occasion.activeRevision);
}

void bind(Napi::Object exports, const char* name, Napi::Value (*function)(Call)) {
  exports.Set(name, Napi::Function::New(exports.Env(), function, name));
}

NODE_API_MODULE(tidings, bindAll)

}  // namespace tidings
