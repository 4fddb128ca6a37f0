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

}  // namespace

static void convert(const Napi::Value& value, TrialInput& input) {
  Fields(value).read("folder", input.folder).read("batches", input.batches).read("cold", input.cold);
}

static void convert(const Napi::Value& value, Way& way) {
  Fields(value).read("rereadPolicy", way.rereadPolicy).read("syncEach", way.syncEach).read("files", way.files);
}

void bindTrials(Functions& functions) {
  functions.async("trialFiling", [](const TrialInput& input, const std::string& scratch, const Way& way) {
    return jsonOf(fileArticles(posixFileSystem(), input, scratch, way));
  });
  functions.async("trialMatching", [](const TrialInput& input, bool bitmap, uint64_t passes) {
    return jsonOf(matchArticles(posixFileSystem(), input, bitmap, passes));
  });
  functions.async("probeVolume", [](const std::string& scratch, uint64_t bytes) {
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

}  // namespace tidings
