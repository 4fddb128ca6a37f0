// Import and export.
#include "addon/binding.h"
#include "transfer/export.h"
#include "transfer/import.h"

namespace tidings {
namespace {

Json jsonOf(const ImportReport& report, const Stopwatch& watch) {
  return jsonObject([&](Json& json) {
    json.key("verdicts").object([&] {
      for (size_t i = 0; i < kVerdictNames.size(); ++i) json.field(kVerdictNames.at(i), report.counts.at(i));
    });
    json.key("sums").object([&] {
      json.field("files", report.files).field("filesRead", report.filesRead).field("links", report.links);
      json.field("filesSkipped", report.filesSkipped).field("filesResumed", report.filesResumed);
      json.field("bytes", report.bytes).field("mended", report.mended).field("renumbered", report.renumbered);
      json.field("remembered", report.remembered).field("doomed", report.doomed);
    });
    json.objects("skipped", report.skipped, [&json](const ImportReport::Skipped& one) {
      json.field("file", one.file).field("id", one.id).field("cause", one.cause);
    });
    writeStages(json, watch, {Stage::input, Stage::decompress, Stage::parse, Stage::route, Stage::write, Stage::sync});
  });
}

// startImport(relay, request) gives { progress, report }.
Napi::Value startImport(Call call) {
  const auto given = call[1].As<Napi::Object>();
  ImportRequest request;
  request.path = textOf(given.Get("path"));
  request.origin = {numberOf(given.Get("run")), textOf(given.Get("source")), "", true};
  request.mode = {given.Get("keepNumbers").ToBoolean(), given.Get("keepArrival").ToBoolean(),
                  given.Get("dryRun").ToBoolean()};
  request.nextExpireMs = static_cast<int64_t>(numberOf(given.Get("nextExpire")));
  request.readers = numberOf(given.Get("readers"));
  request.listing = numberOf(given.Get("listing"));
  request.filesDone = numberOf(given.Get("filesDone"));
  const auto progress = std::make_shared<ImportProgress>();
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("progress", wrap(call.Env(), progress));
  result.Set("report", withRelay(call, [request, progress](Relay& relay) {
               Stopwatch watch(Stage::input);
               const ImportReport report = importNews(relay, request, *progress, watch);
               return jsonOf(report, watch);
             }));
  return result;
}

Napi::Value importProgress(Call call) {
  const Json json = jsonObject([&now = *unwrap<ImportProgress>(call[0])](Json& out) {
    out.field("listing", now.listing.load()).field("files", now.files.load()).field("filesRead", now.filesRead.load());
    out.field("filesDurable", now.filesDurable.load()).field("offered", now.offered.load());
  });
  return Napi::String::New(call.Env(), json.text);
}

Napi::Value stopImport(Call call) {
  unwrap<ImportProgress>(call[0])->stop = true;
  return call.Env().Undefined();
}

struct OpenExport {
  OpenExport(std::shared_ptr<Relay> owner, const Selection& selection)
      : relay(std::move(owner)), exporter(*relay, selection) {}

  std::shared_ptr<Relay> relay;
  Exporter exporter;
};

Selection selectionOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  const auto time = [&given](const char* name) { return given.Get(name).As<Napi::Number>().Int64Value(); };
  return {textOf(given.Get("groups")), time("since"), time("until")};
}

Napi::Value openExport(Call call) {
  return later(call.Env(), [relay = unwrap<Relay>(call[0]), selection = selectionOf(call[1])]() -> Answer {
    return [open = std::make_shared<OpenExport>(relay, selection)](Napi::Env env) { return wrap(env, open); };
  });
}

Napi::Value readExport(Call call) {
  const std::string name = textOf(call[1]);
  Exporter::Form form = name == "mbox" ? Exporter::Form::mbox : Exporter::Form::batch;
  if (name == "history") form = Exporter::Form::history;
  return later(call.Env(),
               [open = unwrap<OpenExport>(call[0]), form]() -> Answer { return open->exporter.nextPiece(form); });
}

Napi::Value closeExport(Call call) {
  unwrap<OpenExport>(call[0]).reset();
  return call.Env().Undefined();
}

Napi::Value exportTree(Call call) {
  return withRelay(call, [selection = selectionOf(call[1]), folder = textOf(call[2])](Relay& relay) {
    return Json().value(Exporter(relay, selection).writeTree(folder));
  });
}

}  // namespace

void bindTransfer(Napi::Object exports) {
  bind(exports, "startImport", startImport);
  bind(exports, "importProgress", importProgress);
  bind(exports, "stopImport", stopImport);
  bind(exports, "openExport", openExport);
  bind(exports, "readExport", readExport);
  bind(exports, "closeExport", closeExport);
  bind(exports, "exportTree", exportTree);
}

}  // namespace tidings
