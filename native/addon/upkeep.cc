// Snapshots of an open store; and checking, repairing and renewing one that is not open.
#include "addon/binding.h"
#include "store/repair.h"

namespace tidings {
namespace {

Napi::Value takeSnapshot(Call call) {
  return withRelay(call, [folder = textOf(call[1])](Relay& relay) {
    return jsonObject([&identity = relay.store.identity(), position = relay.store.snapshot(folder)](Json& json) {
      json.field("store", std::to_string(siphash(identity.key, "store").low))
          .field("epoch", std::to_string(identity.epoch));
      json.field("segment", position.segment).field("offset", position.offset);
    });
  });
}

Napi::Value checkFolder(Call call) {
  return later(call.Env(), [folder = textOf(call[0]), snapshot = call[1].ToBoolean().Value()]() -> Answer {
    return jsonObject([report = checkStore(posixFileSystem(), folder, snapshot)](Json& json) {
      json.field("segments", report.segments).field("records", report.records).field("bytes", report.bytes);
      json.field("entries", report.entries).field("articles", report.articles);
      json.objects("flaws", report.flaws, [&json](const Flaw& flaw) {
        json.field("file", "store/" + flaw.file).field("cause", flaw.cause).field("id", flaw.id);
      });
    });
  });
}

Napi::Value repairFolder(Call call) {
  return later(call.Env(), [folder = textOf(call[0])]() -> Answer {
    return jsonObject([done = repairStore(posixFileSystem(), folder)](Json& json) { json.values("done", done); });
  });
}

Napi::Value renewFolder(Call call) {
  return later(call.Env(), [folder = textOf(call[0]), gap = numberOf(call[1])]() -> Answer {
    renewStore(posixFileSystem(), folder, gap);
    return jsonNull();
  });
}

}  // namespace

void bindUpkeep(Napi::Object exports) {
  bind(exports, "snapshot", takeSnapshot);
  bind(exports, "checkStore", checkFolder);
  bind(exports, "repairStore", repairFolder);
  bind(exports, "renewStore", renewFolder);
}

}  // namespace tidings
