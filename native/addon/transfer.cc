// The classes Import, Rehearsal and Export.
#include "addon/binding.h"
#include "addon/inn_move.h"
#include "addon/running_site.h"
#include "intake/rehearsal.h"
#include "transfer/export.h"
#include "transfer/import.h"

namespace tidings {
namespace {

Json jsonOf(const ImportReport& report, const Stopwatch& watch, std::string_view stopped) {
  return jsonObject([&](Json& json) { writeImport(json, report, watch, stopped); });
}

struct Import {
  Import(RunningSite& owner, ImportRequest asked, std::shared_ptr<Rehearsal> dry)
      : site(owner.shared_from_this()), rehearsal(std::move(dry)), request(std::move(asked)) {
    request.origin.rehearsal = rehearsal.get();
  }

  std::shared_ptr<RunningSite> site;
  std::shared_ptr<Rehearsal> rehearsal;  // null unless it is a dry run
  ImportRequest request;
  ImportProgress progress;
};

struct Export {
  Export(RunningSite& owner, const Selection& selection)
      : site(owner.shared_from_this()), exporter(site->store, selection) {}

  std::shared_ptr<RunningSite> site;
  Exporter exporter;
  std::string piece;
  size_t given = 0;  // of the piece
};

void bindRehearsal(Napi::Env env, SiteMethods& site) {
  using Held = const std::shared_ptr<Rehearsal>&;
  using Text = const std::string&;
  const Methods<Rehearsal> onlyRelease(env, "Rehearsal");
  site.async("openRehearsal",
             [](RunningSite& owner) { return std::make_shared<Rehearsal>(owner.store, owner.policy); });
  site.async("rehearseSys", [](RunningSite& owner, Held rehearsal, Text text, Text siteName) {
    rehearsal->trySys(text, siteName, owner.settings.limits);
  });
  site.async("rehearseActive", [](RunningSite& owner, Held rehearsal, Text text) {
    rehearsal->tryActive(owner.store, text, owner.settings.limits);
  });
  site.async("rehearseExplist", [](RunningSite& /*owner*/, Held rehearsal, Text text) { rehearsal->tryExplist(text); });
}

}  // namespace

void writeImport(Json& json, const ImportReport& report, const Stopwatch& watch, std::string_view stopped) {
  json.field("stopped", stopped);
  json.key("verdicts").object([&] { writeVerdicts(json, report.total.verdicts); });
  json.key("sums").object([&] {
    json.field("files", report.files).field("filesRead", report.filesRead).field("links", report.links);
    json.field("filesSkipped", report.filesSkipped).field("filesResumed", report.filesResumed);
    json.field("bytes", report.bytes).field("mended", report.total.mended).field("renumbered", report.renumbered);
    json.field("remembered", report.remembered).field("doomed", report.doomed);
    json.field("junked", report.junked).field("acceptedBytes", report.acceptedBytes);
    json.field("found", report.total.found).field("cut", report.total.cut).field("unsure", report.total.unsure);
    json.field("filesUnreadable", report.filesUnreadable).field("unquoted", report.unquoted);
    json.field("historyLines", report.historyLines);
  });
  const auto writePlace = [&json](const ImportReport::Place& one) {
    json.field("file", one.file).field("id", one.id).field("cause", one.cause);
    if (one.line > 0) json.field("line", one.line);
  };
  json.objects("skipped", report.skipped, writePlace).objects("doubts", report.doubts, writePlace);
  json.key("mends").object([&] {
    for (size_t i = 0; i < kMendNames.size(); ++i) json.field(kMendNames[i], report.mends[i]);
  });
  json.objects("byFile", report.byFile, [&json](const ImportReport::FileCounts& one) {
    json.field("file", one.file).field("found", one.counts.found).field("cut", one.counts.cut);
    json.field("mended", one.counts.mended).field("unsure", one.counts.unsure);
    json.key("verdicts").object([&] { writeVerdicts(json, one.counts.verdicts); });
  });
  writeStages(json, watch, {Stage::input, Stage::decompress, Stage::parse, Stage::route, Stage::write, Stage::sync});
}

static void convert(const Napi::Value& value, ImportRequest& request) {
  ImportMode& mode = request.mode;
  request.origin.admin = true;
  Fields given(value);
  given.read("paths", request.paths).read("run", request.origin.run).read("source", request.origin.source);
  given.read("keepNumbers", mode.keepNumbers).read("keepArrival", mode.keepArrival);
  given.read("group", request.groups).read("sortByDate", request.sortByDate);
  given.read("nextExpire", request.nextExpireMs).read("readers", request.readers);
  given.read("listing", request.listing).read("filesDone", request.filesDone);
}

static void convert(const Napi::Value& value, Selection& selection) {
  Fields given(value);
  given.read("groups", selection.groups).read("since", selection.sinceMs).read("until", selection.untilMs);
  given.read("fromSequence", selection.fromSequence);
}

static void convert(const Napi::Value& value, Exporter::Form& form) {
  convertName(value, form, {"batch", "mbox", "history"});
}

void bindTransfer(Napi::Env env, SiteMethods& site) {
  bindRehearsal(env, site);
  site.sync("openImport", [](RunningSite& owner, const ImportRequest& request,
                             const std::optional<std::shared_ptr<Rehearsal>>& rehearsal) {
    return std::make_shared<Import>(owner, request, rehearsal.value_or(nullptr));
  });
  Methods<Import> ofImport(env, "Import");
  ofImport.async("run", [](Import& one) {
    Stopwatch watch(Stage::input);
    RunningSite& into = *one.site;
    try {
      return jsonOf(importNews(into.store, into.settings, into.policy, into.intake, one.request, one.progress, watch),
                    watch, "");
    } catch (const StoppedPartWay<ImportReport>& stop) {
      return jsonOf(*stop.done, watch, stop.what());
    }
  });
  ofImport.sync("progress", [](Import& one) {
    return jsonObject([&now = one.progress](Json& out) {
      out.field("listing", now.listing.load())
          .field("files", now.files.load())
          .field("filesRead", now.filesRead.load());
      out.field("filesDurable", now.filesDurable.load()).field("offered", now.offered.load());
      out.field("found", now.found.load());
    });
  });
  ofImport.sync("stop", [](Import& one) { one.progress.stop = true; });

  site.async("openExport",
             [](RunningSite& owner, const Selection& selection) { return std::make_shared<Export>(owner, selection); });
  site.async("exportTree", [](RunningSite& owner, const Selection& selection, const std::string& folder) {
    return Exporter(owner.store, selection).writeTree(posixFileSystem(), folder);
  });
  Methods<Export>(env, "Export").async("read", [](Export& one, Exporter::Form form, std::span<char> into) {
    size_t count = 0;
    while (count < into.size()) {
      if (one.given == one.piece.size()) {
        one.piece = one.exporter.nextPiece(form);
        one.given = 0;
        if (one.piece.empty()) break;
      }
      const size_t copied = one.piece.copy(into.data() + count, into.size() - count, one.given);
      one.given += copied;
      count += copied;
    }
    return count;
  });
}

}  // namespace tidings
