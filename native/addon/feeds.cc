// Listing feeds, reading and acknowledging their batches, and changing their queues.
#include "addon/binding.h"
#include "feed/batch_writer.h"
#include "feed/requeue.h"

namespace tidings {
namespace {

// JavaScript makes one call on a batch at a time.
struct OpenBatch {
  OpenBatch(std::shared_ptr<Relay> owner, const Stopwatch& started, BatchPlan plan, Packing packing)
      : relay(std::move(owner)), watch(started), batcher(*relay, std::move(plan), packing, watch) {}

  std::shared_ptr<Relay> relay;
  Stopwatch watch;
  Batcher batcher;
};

Napi::Value feeds(Call call) {
  return withRelay(call, [](Relay& relay) {
    return jsonObject([&relay](Json& json) {
      json.objects("feeds", listFeeds(relay), [&json](const FeedStatus& feed) {
        json.field("site", feed.site).field("inSys", feed.inSys);
        json.field("queued", feed.counts.queued).field("queuedBytes", feed.counts.queuedBytes);
        json.field("sent", feed.counts.sent).field("dropped", feed.counts.dropped).key("oldest");
        feed.oldestMs ? json.value(*feed.oldestMs) : json.null();
      });
    });
  });
}

Packing packingNamed(std::string_view name) {
  if (name == "gzip") return Packing::gzip;
  if (name == "gunbatch") return Packing::gunbatch;
  return name == "compress" ? Packing::cunbatch : Packing::none;
}

Napi::Value openBatch(Call call) {
  const auto work = [relay = unwrap<Relay>(call[0]), site = textOf(call[1]), maxBytes = numberOf(call[2]),
                     packing = packingNamed(textOf(call[3]))]() -> Answer {
    Stopwatch watch(Stage::route);
    std::optional<BatchPlan> plan = planBatch(*relay, site, maxBytes);
    if (!plan) return [](Napi::Env env) -> Napi::Value { return env.Null(); };
    watch.enter(Stage::write);  // between reads, the time is the receiver's
    return
        [batch = std::make_shared<OpenBatch>(relay, watch, std::move(*plan), packing)](Napi::Env env) -> Napi::Value {
          const BatchPlan& planned = batch->batcher.plan();
          Napi::Object result = Napi::Object::New(env);
          result.Set("batch", wrap(env, batch));
          result.Set("cursor", planned.cursor);
          result.Set("articles", static_cast<double>(planned.sequences.size()));
          result.Set("bytes", static_cast<double>(planned.bytes));
          return result;
        };
  };
  return later(call.Env(), work);
}

// The caller keeps the Buffer alive, and leaves it alone, until the promise settles.
Napi::Value readBatch(Call call) {
  const auto buffer = call[1].As<Napi::Buffer<char>>();
  return later(call.Env(),
               [batch = unwrap<OpenBatch>(call[0]), into = std::span(buffer.Data(), buffer.Length())]() -> Answer {
                 return Json().value(batch->batcher.read(into));
               });
}

Napi::Value closeBatch(Call call) {
  const std::shared_ptr<OpenBatch> batch = std::exchange(unwrap<OpenBatch>(call[0]), nullptr);
  batch->watch.enter(Stage::write);
  const Json json = jsonObject([&batch](Json& out) {
    writeStages(out, batch->watch, {Stage::route, Stage::read, Stage::compress, Stage::write});
  });
  return Napi::String::New(call.Env(), json.text);
}

Json countOrNull(std::optional<uint64_t> count) { return count ? Json().value(*count) : jsonNull(); }

Napi::Value acknowledgeBatch(Call call) {
  return withRelay(call, [site = textOf(call[1]), cursor = textOf(call[2])](Relay& relay) {
    return countOrNull(acknowledge(relay, site, cursor));
  });
}

Napi::Value requeueMany(Call call) {
  return withRelay(
      call, [site = textOf(call[1]), since = call[2].As<Napi::Number>().Int64Value(),
             groups = textOf(call[3])](Relay& relay) { return countOrNull(requeue(relay, site, since, groups)); });
}

Napi::Value requeueOne(Call call) {
  return withRelay(call, [site = textOf(call[1]), id = textOf(call[2])](Relay& relay) {
    return countOrNull(sendAgain(relay, site, id));
  });
}

Napi::Value dropAll(Call call) {
  return withRelay(call, [site = textOf(call[1])](Relay& relay) { return countOrNull(dropQueue(relay, site)); });
}

}  // namespace

void bindFeeds(Napi::Object exports) {
  bind(exports, "feeds", feeds);
  bind(exports, "openBatch", openBatch);
  bind(exports, "readBatch", readBatch);
  bind(exports, "closeBatch", closeBatch);
  bind(exports, "acknowledge", acknowledgeBatch);
  bind(exports, "requeue", requeueMany);
  bind(exports, "sendAgain", requeueOne);
  bind(exports, "dropQueue", dropAll);
}

}  // namespace tidings
