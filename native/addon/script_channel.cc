#include "addon/script_channel.h"

#include <numeric>

#include "addon/binding.h"
#include "article/ascii.h"

namespace tidings {
namespace {

constexpr size_t kScriptBatchBytes = size_t{1} << 20;

// Names and values by turns.
std::vector<std::string> unfoldedHeaders(std::string_view article) {
  std::vector<std::string> texts;
  for (const auto& [name, value] : listHeaders(article)) {
    texts.push_back(lowered(name));
    std::string& unfolded = texts.emplace_back(value);
    if (value.find('\n') != std::string_view::npos)
      std::erase_if(unfolded, [](char c) { return c == '\n' || c == '\r'; });
  }
  return texts;
}

}  // namespace

std::shared_ptr<ScriptChannel> ScriptChannel::open(const Napi::Function& onBatch) {
  auto channel = std::make_shared<ScriptChannel>();
  const auto function = Napi::ThreadSafeFunction::New(onBatch.Env(), onBatch, "tidings", 0, 1, [channel](Napi::Env) {
    const std::scoped_lock lock(channel->mutex_);
    channel->onBatch_.reset();
    channel->answered_.notify_all();
  });
  function.Unref(onBatch.Env());
  channel->onBatch_ = function;
  return channel;
}

void ScriptChannel::ask(std::span<const Question> questions, std::string_view source) {
  while (!questions.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < questions.size() && bytes < kScriptBatchBytes; ++count)
      bytes += questions[count].article.size();
    askOnce(questions.first(count), source);
    questions = questions.subspan(count);
  }
}

void ScriptChannel::askOnce(std::span<const Question> questions, std::string_view source) {
  std::string bodies;
  bodies.reserve(std::transform_reduce(questions.begin(), questions.end(), size_t{0}, std::plus(),
                                       [](const Question& one) { return one.body.size(); }));
  Json heads = jsonObject([&](Json& json) {
    json.field("source", source).objects("articles", questions, [&](const Question& one) {
      json.values("headers", unfoldedHeaders(one.article)).field("start", bodies.size());
      json.field("end", bodies.append(one.body).size());
    });
  });
  std::unique_lock lock(mutex_);
  const uint64_t batch = ++batches_;
  auto hand = [batch, count = questions.size(), heads = std::move(heads.text), bodies = std::move(bodies)](
                  Napi::Env env, Napi::Function onBatch) {
    const auto bufferOf = [env](const std::string& text) {
      return Napi::Buffer<char>::Copy(env, text.data(), text.size());
    };
    onBatch.Call({Napi::Value::From(env, batch), Napi::Value::From(env, count), bufferOf(heads), bufferOf(bodies)});
  };
  waiting_[batch] = questions;
  if (onBatch_ && onBatch_->NonBlockingCall(std::move(hand)) == napi_ok)
    answered_.wait(lock, [&] { return !onBatch_ || !waiting_.contains(batch); });
  if (waiting_.erase(batch) != 0) throw TryLater("the server is stopping");
}

void ScriptChannel::answer(uint64_t batch, const std::vector<Finding>& findings) {
  const std::scoped_lock lock(mutex_);
  const auto asked = waiting_.extract(batch);
  if (!asked) return;
  for (const auto& [at, found] : findings) {
    if (at < asked.mapped().size()) *asked.mapped()[at].answer = found;
  }
  for (const Question& question : asked.mapped()) question.answer->given = true;
  answered_.notify_all();
}

void ScriptChannel::close() {
  const std::scoped_lock lock(mutex_);
  if (onBatch_) onBatch_->Release();
  onBatch_.reset();
  answered_.notify_all();
}

static void convert(const Napi::Value& value, ScriptChannel::Finding& finding) {
  Fields(value).read("at", finding.at).read("refuses", finding.answer.refuses).read("text", finding.answer.text);
}

void bindScriptChannel(Napi::Env env, Functions& functions) {
  Methods<ScriptChannel> methods(env, "ScriptChannel");
  functions.sync("openScriptChannel",
                 [](const Napi::Value& onBatch) { return ScriptChannel::open(onBatch.As<Napi::Function>()); });
  methods.sync("answer", [](ScriptChannel& channel, uint64_t batch, const std::vector<ScriptChannel::Finding>& found) {
    channel.answer(batch, found);
  });
  methods.sync("close", [](ScriptChannel& channel) { channel.close(); });
}

}  // namespace tidings
