#include "addon/inn_move.h"

#include "addon/binding.h"
#include "transfer/group_times.h"

namespace tidings {

static void convert(const Napi::Value& value, InnArticlesRequest& request) {
  ImportRequest& import = request.import;
  import.origin.admin = true;
  import.mode = {.keepNumbers = true, .keepArrival = true, .fromInn = true};
  Fields given(value);
  given.read("run", import.origin.run).read("source", import.origin.source).read("nextExpire", import.nextExpireMs);
  given.read("active", request.active).read("marks", request.marks).read("dryRun", request.dryRun);
}

static void convert(const Napi::Value& value, InnSpool& spool) {
  InRange<1, 256> readers;
  Fields(value).read("folder", spool.folder).read("holdsAll", spool.holdsAll).read("readers", readers);
  spool.readers = readers.value;
}

static void convert(const Napi::Value& value, InnQueueFile& file) {
  Fields(value).read("path", file.path).read("shared", file.shared);
}

static void convert(const Napi::Value& value, InnQueue& queue) {
  Fields(value).read("site", queue.site).read("files", queue.files);
}

Json InnMove::moveArticles(InnSource& source) {
  Stopwatch watch(Stage::input);
  InnArticlesReport report = moveInnArticles(site->store, site->settings, site->policy, site->intake,
                                             site->events.remarks, request, source, history.get(), progress, watch);
  marks = std::move(report.marks);
  return jsonObject([&](Json& json) {
    writeImport(json, report.import, watch, report.stopped);
    json.field("expected", report.expected).field("listed", report.listed).field("clashing", report.clashing);
    json.field("wanted", report.wanted).field("gone", report.gone);
    json.field("removed", report.removed).field("spared", report.spared);
  });
}

void bindInnMove(Napi::Env env, SiteMethods& site) {
  using Text = const std::string&;
  site.async("adoptGroupTimes", [](RunningSite& owner, Text active, Text times, bool dryRun) {
    return jsonObject([result = adoptGroupTimes(owner.store, active, times, dryRun)](Json& json) {
      json.field("dated", result.dated).values("badLines", result.badLines);
    });
  });
  site.async("openInnMove", [](RunningSite& owner, const InnArticlesRequest& request) {
    return std::make_shared<InnMove>(owner, request);
  });

  Methods<InnMove> methods(env, "InnMove");
  methods.async("readQueues", [](InnMove& move, const std::vector<InnQueue>& queues) { move.queues.read(queues); });
  methods.async("readHistory", [](InnMove& move, Text path) {
    move.history = std::make_unique<InnHistoryText>(move.site->store, path);
    const auto onToken = std::bind_front(&InnQueues::noteToken, &move.queues);
    return jsonObject([counts = move.history->read(move.request.dryRun, onToken, move.progress)](Json& json) {
      json.field("entries", counts.entries).field("badLines", counts.badLines);
      json.values("firstBadLines", counts.firstBadLines);
    });
  });
  methods.async("takeSpool", [](InnMove& move, const InnSpool& spool) {
    return move.moveArticles(*innSpoolSource(spool, move.site->settings.limits, move.history.get()));
  });
  methods.sync("marks", [](InnMove& move) { return move.marks; });
  methods.async("settleQueues", [](InnMove& move) {
    if (!move.request.dryRun) move.queues.settle();
    return jsonObject([&move](Json& json) {
      json.objects("queues", move.queues.counts, [&json](const InnQueueCounts& one) {
        json.field("site", one.site).field("listed", one.listed).field("badLines", one.badLines);
        json.field("failure", one.failure).field("known", one.known).field("added", one.added);
        json.field("absent", one.absent).field("dropped", one.dropped);
      });
    });
  });
  methods.sync("progress", [](InnMove& move) {
    return jsonObject([&now = move.progress](Json& json) {
      json.field("done", now.filesRead.load()).field("total", now.files.load());
    });
  });
  methods.sync("stop", [](InnMove& move) { move.progress.stop = true; });
}

}  // namespace tidings
