#include "addon/convert.h"

#include <algorithm>

#include "query/trace.h"
#include "site/policy.h"
#include "system/errors.h"

namespace tidings {

constexpr size_t kLongestCopied = size_t{8} << 20;

void convert(const Napi::Value& value, std::span<char>& bytes) {
  const auto buffer = value.As<Napi::Buffer<char>>();
  bytes = {buffer.Data(), buffer.Length()};
}

void convert(const Napi::Value& value, std::string& text) {
  std::span<char> bytes;
  if (value.IsBuffer()) convert(value, bytes);
  text = value.IsBuffer() ? std::string(bytes.begin(), bytes.end()) : value.As<Napi::String>().Utf8Value();
}

void convert(const Napi::Value& value, double& number) {
  number = value.As<Napi::Number>();
  if (!std::isfinite(number)) throw BadRequest(value.ToString().Utf8Value() + " is not a finite number");
}

double wholeNumberOf(const Napi::Value& value, double least, double below) {
  double number = 0;
  convert(value, number);
  if (number != std::trunc(number)) throw BadRequest(value.ToString().Utf8Value() + " is not a whole number");
  if (number < least || number >= below) throw BadRequest(value.ToString().Utf8Value() + " is out of range");
  return number;
}

uint64_t bigNumberOf(const Napi::Value& value, uint64_t most) {
  bool lossless = false;
  const uint64_t number = value.As<Napi::BigInt>().Uint64Value(&lossless);
  if (!lossless || number > most) throw BadRequest(value.ToString().Utf8Value() + " is out of range");
  return number;
}

void convert(const Napi::Value& value, Origin& origin) {
  std::optional<std::string> groups;
  Fields given(value);
  given.read("run", origin.run).read("source", origin.source).read("peer", origin.peer).read("admin", origin.admin);
  given.read("groups", groups);
  if (groups) origin.groups = requirePatterns(*groups);
}

void convert(const Napi::Value& value, FilterRule& rule) {
  std::string mode;
  rule.groups = "all";
  Fields given(value);
  given.read("name", rule.name).read("kind", rule.kind).read("mode", mode).read("groups", rule.groups);
  given.read("limit", rule.limit).read("header", rule.header).read("pattern", rule.pattern);
  given.read("minutes", rule.minutes).read("per", rule.per).read("except", rule.except);
  rule.refuses = mode == "refuse";
}

void convert(const Napi::Value& value, Budget& budget) {
  std::string whenFull;
  Fields given(value);
  given.read("maxSpoolBytes", budget.maxSpoolBytes).read("minFreeBytes", budget.minFreeBytes);
  given.read("whenFull", whenFull);
  budget.evict = whenFull == "evict";
}

size_t indexOfName(const Napi::Value& value, std::initializer_list<std::string_view> names) {
  const std::string name = value.As<Napi::String>();
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw BadRequest(quoted(name) + " is not one of the choices");
  return static_cast<size_t>(found - names.begin());
}

Answer answerOf(Json json) {
  return [text = std::move(json.text)](Napi::Env env) {
    return env.Global().Get("JSON").As<Napi::Object>().Get("parse").As<Napi::Function>()(
        {Napi::String::New(env, text)});
  };
}

// Copying a long one would hold up the event loop, so JavaScript is lent its memory.
Answer answerOf(std::string bytes) {
  return [held = std::make_shared<std::string>(std::move(bytes))](Napi::Env env) {
    if (held->size() < kLongestCopied) return Napi::Buffer<char>::Copy(env, held->data(), held->size());
    return Napi::Buffer<char>::NewOrCopy(env, held->data(), held->size(), [held](Napi::Env /*env*/, char* /*data*/) {});
  };
}

Answer answerOf(WithBytes both) {
  return [object = answerOf(std::move(both.object)), name = both.name,
          bytes = answerOf(std::move(both.bytes))](Napi::Env env) {
    auto result = object(env).As<Napi::Object>();
    result.Set(name, bytes(env));
    return result;
  };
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

void writeDecision(Json& json, const SiteTrace& site) {
  json.field("line", site.line).field("test", site.decision.test);
  json.field("rule", site.decision.rule).field("reason", site.decision.reason);
}

void writeLosses(Json& json, const Losses& losses) {
  json.field("articles", losses.articles).field("queueEntries", losses.queueEntries);
}

void writeStages(Json& json, const Stopwatch& watch, std::initializer_list<Stage> stages) {
  constexpr std::array<std::string_view, kStageCount> kNames = {"input", "decompress", "parse",   "route",
                                                                "read",  "compress",   "write",   "sync",
                                                                "scan",  "archive",    "reclaim", "tree"};
  json.key("stages").object([&] {
    for (const Stage stage : stages) json.field(kNames.at(static_cast<size_t>(stage)), watch.seconds(stage));
  });
}

void writeVerdicts(Json& json, const std::array<uint64_t, kVerdictNames.size()>& counts) {
  for (size_t i = 0; i < counts.size(); ++i) json.field(kVerdictNames.at(i), counts.at(i));
}

}  // namespace tidings
