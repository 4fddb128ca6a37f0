// Values from JavaScript, and answers for it. A value of the wrong kind throws.
#pragma once

#include <napi.h>

#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "addon/json.h"
#include "intake/candidate.h"
#include "store/space.h"
#include "system/stopwatch.h"

namespace tidings {

// A string as UTF-8, or the bytes of a Buffer.
void convert(const Napi::Value& value, std::string& text);
// The memory of a Buffer, which JavaScript keeps alive and leaves alone until the call has ended.
void convert(const Napi::Value& value, std::span<char>& bytes);
void convert(const Napi::Value& value, Origin& origin);
void convert(const Napi::Value& value, FilterRule& rule);
void convert(const Napi::Value& value, Budget& budget);
inline void convert(const Napi::Value& value, bool& flag) { flag = value.ToBoolean(); }
inline void convert(const Napi::Value& value, Napi::Value& same) { same = value; }

// Every number from JavaScript passes here. One that is not finite, or not whole and in range, throws BadRequest.
void convert(const Napi::Value& value, double& number);
double wholeNumberOf(const Napi::Value& value, double least, double below);
uint64_t bigNumberOf(const Napi::Value& value, uint64_t most);

template <std::integral Integer>
void convert(const Napi::Value& value, Integer& number) {
  using Range = std::numeric_limits<Integer>;
  number = value.IsBigInt() ? static_cast<Integer>(bigNumberOf(value, Range::max()))
                            : static_cast<Integer>(wholeNumberOf(value, static_cast<double>(Range::min()),
                                                                 std::ldexp(1.0, Range::digits)));
}

// For a number that says how much to allocate or to do.
template <size_t kLeast, size_t kMost>
struct InRange {
  size_t value = kLeast;
};

template <size_t kLeast, size_t kMost>
void convert(const Napi::Value& value, InRange<kLeast, kMost>& number) {
  number.value = static_cast<size_t>(wholeNumberOf(value, kLeast, kMost + 1));
}

template <typename T>
void convert(const Napi::Value& value, std::optional<T>& maybe) {
  if (!value.IsUndefined()) convert(value, maybe.emplace());
}

template <typename T>
void convert(const Napi::Value& value, std::vector<T>& items) {
  const auto array = value.As<Napi::Array>();
  for (uint32_t i = 0; i < array.Length(); ++i) convert(array.Get(i), items.emplace_back());
}

// `names` are those of the enumerators, in their order.
size_t indexOfName(const Napi::Value& value, std::initializer_list<std::string_view> names);

template <typename Enum>
void convertName(const Napi::Value& value, Enum& chosen, std::initializer_list<std::string_view> names) {
  chosen = static_cast<Enum>(indexOfName(value, names));
}

class Fields {
 public:
  explicit Fields(const Napi::Value& object) : object_(object.As<Napi::Object>()) {}

  // Leaves `field` alone if the object lacks it.
  Fields& read(const char* name, auto& field) {
    if (const Napi::Value value = object_.Get(name); !value.IsUndefined()) convert(value, field);
    return *this;
  }

 private:
  Napi::Object object_;
};

// Made on any thread, and called on the event loop.
using Answer = std::function<Napi::Value(Napi::Env)>;

// An object with one field that is a Buffer.
struct WithBytes {
  Json object;
  const char* name;
  std::string bytes;
};

inline Answer answerOf(Answer answer) { return answer; }
Answer answerOf(Json json);
Answer answerOf(std::string bytes);  // a Buffer
Answer answerOf(WithBytes both);

template <std::integral Integer>
Answer answerOf(Integer number) {
  return [number](Napi::Env env) { return Napi::Value::From(env, number); };
}

// An Error whose code is TRY_LATER, BAD_DATA or BAD_REQUEST, if the failure is one of those.
Napi::Value errorOf(Napi::Env env, const std::exception_ptr& failure);

struct Losses;
struct SiteTrace;

void writeDecision(Json& json, const SiteTrace& site);
void writeLosses(Json& json, const Losses& losses);
void writeStages(Json& json, const Stopwatch& watch, std::initializer_list<Stage> stages);
void writeVerdicts(Json& json, const std::array<uint64_t, kVerdictNames.size()>& counts);

}  // namespace tidings
