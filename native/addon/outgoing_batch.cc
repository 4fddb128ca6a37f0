// The class OutgoingBatch. JavaScript makes one call on it at a time.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "feed/batch_sender.h"

namespace tidings {

struct OutgoingBatch {
  OutgoingBatch(RunningSite& owner, const Stopwatch& started, BatchPlan plan, Packing packing)
      : site(owner.shared_from_this()), watch(started), writer(site->store, std::move(plan), packing, watch) {}

  std::shared_ptr<RunningSite> site;
  Stopwatch watch;
  BatchWriter writer;
  std::optional<BatchSender> sender;
};

static void convert(const Napi::Value& value, Packing& packing) {
  convertName(value, packing, {"none", "gzip", "gunbatch", "compress"});
}

void bindOutgoingBatch(Napi::Env env, SiteMethods& site) {
  site.async("openBatch", [](RunningSite& owner, const std::string& feed, uint64_t maxBytes, Packing packing) {
    Stopwatch watch(Stage::route);
    std::optional<BatchPlan> plan = planBatch(owner.store, feed, maxBytes);
    watch.enter(Stage::write);  // between reads, the time is the receiver's
    return plan ? std::make_shared<OutgoingBatch>(owner, watch, std::move(*plan), packing) : nullptr;
  });

  Methods<OutgoingBatch> methods(env, "OutgoingBatch");
  methods.sync("plan", [](OutgoingBatch& batch) {
    return jsonObject([&plan = batch.writer.plan()](Json& json) {
      json.field("cursor", plan.cursor).field("articles", plan.sequences.size()).field("bytes", plan.bytes);
      if (!plan.sequences.empty()) json.field("first", plan.sequences.front()).field("last", plan.sequences.back());
    });
  });
  methods.async("read", [](OutgoingBatch& batch, std::span<char> into) { return batch.writer.read(into); });
  methods.sync("attach", [](OutgoingBatch& batch, int descriptor, bool chunked) {
    batch.sender.emplace(batch.writer, descriptor, chunked);
  });
  methods.async("send", [](OutgoingBatch& batch) {
    if (!batch.sender) throw std::logic_error("the batch has no socket");
    BatchSender::Turn turn = batch.sender->takeTurn();
    return WithBytes{jsonObject([&turn](Json& json) { json.field("bytes", turn.bytes).field("ended", turn.ended); }),
                     "unsent", std::move(turn.unsent)};
  });
  methods.sync("timing", [](OutgoingBatch& batch) {
    batch.watch.enter(Stage::write);
    return jsonObject([&batch](Json& json) {
      writeStages(json, batch.watch, {Stage::route, Stage::read, Stage::compress, Stage::write});
    });
  });
}

}  // namespace tidings
