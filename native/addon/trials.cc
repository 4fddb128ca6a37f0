// The paper's experiment and the volume probe. Neither has anything to do with an open site.
#include "addon/binding.h"
#include "trial/experiment.h"
#include "trial/probe.h"

namespace tidings {
namespace {

void writeCost(Json& json, const Cost& cost) {
  json.field("count", cost.count).field("real", cost.real).field("user", cost.user).field("sys", cost.sys);
}

Json jsonOf(const Cost& cost) {
  return jsonObject([&cost](Json& json) { writeCost(json, cost); });
}

TrialInput trialInputOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  return {textOf(given.Get("folder")), numberOf(given.Get("batches")), given.Get("cold").ToBoolean()};
}

Napi::Value trialFiling(Call call) {
  const auto given = call[2].As<Napi::Object>();
  const Way way{given.Get("rereadPolicy").ToBoolean(), given.Get("syncEach").ToBoolean(),
                given.Get("files").ToBoolean()};
  return later(call.Env(), [input = trialInputOf(call[0]), scratch = textOf(call[1]), way]() -> Answer {
    return jsonOf(fileArticles(posixFileSystem(), input, scratch, way));
  });
}

Napi::Value trialMatching(Call call) {
  return later(
      call.Env(),
      [input = trialInputOf(call[0]), bitmap = call[1].ToBoolean().Value(), passes = numberOf(call[2])]() -> Answer {
        return jsonOf(matchArticles(posixFileSystem(), input, bitmap, passes));
      });
}

Napi::Value probeVolume(Call call) {
  return later(call.Env(), [scratch = textOf(call[0]), bytes = numberOf(call[1])]() -> Answer {
    FileSystem& disk = posixFileSystem();
    return jsonObject([&](Json& json) {
      json.key("sync").object([&] { writeCost(json, probeSync(disk, scratch)); });
      json.objects("reads", probeReads(disk, scratch, bytes),
                   [&json](const auto& one) { writeCost(json.field("readers", one.first), one.second); });
      json.objects("folders", probeFolders(disk, scratch), [&json](const FolderCosts& one) {
        json.field("entries", one.entries)
            .field("create", one.create)
            .field("stat", one.stat)
            .field("unlink", one.unlink);
        writeCost(json, one.all);
      });
    });
  });
}

}  // namespace

void bindTrials(Napi::Object exports) {
  bind(exports, "trialFiling", trialFiling);
  bind(exports, "trialMatching", trialMatching);
  bind(exports, "probeVolume", probeVolume);
}

}  // namespace tidings
