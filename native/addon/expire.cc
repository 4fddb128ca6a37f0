// Running expire, removing an article, and watching the room on the disk.
#include "expire/expire.h"

#include "addon/binding.h"

namespace tidings {
namespace {

void writeLoss(Json& json, const Loss& loss) {
  json.field("links", loss.links).field("archived", loss.archived).field("articles", loss.articles);
  json.field("bytes", loss.bytes).field("freedBytes", loss.freedBytes);
}

Json jsonOf(const ExpireReport& report, const Stopwatch& watch) {
  return jsonObject([&](Json& json) {
    json.key("counts").object([&] {
      json.field("scanned", report.scanned).field("kept", report.kept).field("keptLinks", report.keptLinks);
      json.field("expired", report.expired).field("expiredLinks", report.expiredLinks).field("evicted", report.evicted);
      json.field("archived", report.archived).field("notArchived", report.notArchived);
      json.field("held", report.held.articles).field("heldBytes", report.held.bytes).field("dropped", report.dropped);
      json.field("forgotten", report.forgotten).field("freedBytes", report.freedBytes);
      json.field("reclaimedBytes", report.reclaimedBytes);
    });
    json.objects("groups", report.groups, [&json](const ExpireReport::OfGroup& group) {
      json.field("name", group.name).key("line");
      group.line == 0 ? json.null() : json.value(group.line);
      writeLoss(json, group.loss);
    });
    json.objects("lines", report.lines, [&json](const ExpireReport::OfLine& line) {
      json.field("line", line.line).field("text", line.text).field("groups", line.groups);
      writeLoss(json, line.loss);
    });
    json.values("errors", report.errors).field("failure", report.failure);
    writeStages(json, watch, {Stage::scan, Stage::archive, Stage::tree, Stage::reclaim, Stage::sync});
  });
}

Napi::Value runExpire(Call call) {
  const auto given = call[1].As<Napi::Object>();
  ExpireRequest request;
  request.dryRun = given.Get("dryRun").ToBoolean();
  if (given.Get("now").IsNumber()) request.nowMs = given.Get("now").As<Napi::Number>().Int64Value();
  if (given.Get("explist").IsBuffer()) request.explist = textOf(given.Get("explist"));
  return withRelay(call, [request](Relay& relay) {
    Stopwatch watch(Stage::scan);
    const ExpireReport report = expire(relay, request, watch);
    return jsonOf(report, watch);
  });
}

Napi::Value progress(Call call) {
  return withRelay(call, [](Relay& relay) {
    return jsonObject([&now = relay.progress](Json& json) {
      json.field("stage", now.stage == Stage::scan ? "scan" : "reclaim");
      json.field("done", now.done.load()).field("total", now.total.load());
    });
  });
}

Napi::Value remove(Call call) {
  return withRelay(call, [id = textOf(call[1]), forget = call[2].ToBoolean().Value()](Relay& relay) {
    return Json().value(removeArticle(relay, id, forget));
  });
}

Napi::Value tendSpace(Call call) {
  return withRelay(call, [](Relay& relay) {
    relay.store.tendSpace();
    return jsonObject(
        [room = relay.store.room()](Json& json) { json.field("shortfall", room.shortfall).field("full", room.full); });
  });
}

Napi::Value releaseReserve(Call call) {
  return later(call.Env(), [folder = textOf(call[0])]() -> Answer {
    Space::releaseIfShort(posixFileSystem(), folder);
    return jsonNull();
  });
}

}  // namespace

void bindExpire(Napi::Object exports) {
  bind(exports, "expire", runExpire);
  bind(exports, "expireProgress", progress);
  bind(exports, "remove", remove);
  bind(exports, "tendSpace", tendSpace);
  bind(exports, "releaseReserve", releaseReserve);
}

}  // namespace tidings
