// Site's methods for running expire, removing an article and compressing the log.
#include <cmath>

#include "addon/binding.h"
#include "addon/running_site.h"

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
      json.field("reclaimedBytes", report.reclaimedBytes).field("droppedEntries", report.droppedEntries);
      json.field("archivedBytes", report.archivedBytes);
    });
    json.field("asOf", report.asOfMs).field("archiveSharesDisk", report.archiveSharesDisk);
    json.objects("groups", report.groups, [&json](const ExpireReport::OfGroup& group) {
      json.field("name", group.name).key("line");
      group.line == 0 ? json.null() : json.value(group.line);
      writeLoss(json, group.loss);
      if (group.graceEndsMs > 0) json.field("graceEnds", group.graceEndsMs);
    });
    json.objects("lines", report.lines, [&json](const ExpireReport::OfLine& line) {
      json.field("line", line.line).field("text", line.text).field("groups", line.groups);
      writeLoss(json, line.loss);
    });
    json.values("errors", report.errors).field("failure", report.failure);
    writeStages(json, watch, {Stage::scan, Stage::archive, Stage::tree, Stage::reclaim, Stage::sync});
  });
}

}  // namespace

static void convert(const Napi::Value& value, ExpireRequest& request) {
  std::optional<double> holdDays;
  std::optional<double> graceDays;
  Fields given(value);
  given.read("dryRun", request.dryRun).read("now", request.nowMs).read("unattended", request.unattended);
  given.read("explist", request.explist).read("budget", request.budget);
  given.read("holdDays", holdDays).read("graceDays", graceDays);
  if (holdDays) request.holdMs = std::llround(*holdDays * kMsPerDay);
  if (graceDays) request.graceMs = std::llround(*graceDays * kMsPerDay);
}

void bindSiteExpire(SiteMethods& methods) {
  methods.async("expire", [](RunningSite& site, const ExpireRequest& request) {
    Stopwatch watch(Stage::scan);
    const ExpireReport report = site.expirer.run(request, watch);
    return jsonOf(report, watch);
  });
  methods.async("expireLosses", [](RunningSite& site, const ExpireRequest& proposal) {
    return jsonObject([losses = site.expirer.lossesFrom(proposal)](Json& json) { writeLosses(json, losses); });
  });
  methods.async("waitingGroups", [](RunningSite& site, uint64_t limit) {
    return jsonObject([waiting = site.expirer.waitingGroups(limit)](Json& json) {
      json.field("count", waiting.count).objects("groups", waiting.first, [&json](const WaitingGroups::Group& group) {
        json.field("name", group.name).field("articles", group.articles).field("until", group.untilMs);
      });
    });
  });
  methods.async("expireProgress", [](RunningSite& site) {
    return jsonObject([now = site.expirer.progress()](Json& json) {
      json.field("stage", now.stage == Stage::scan ? "scan" : "reclaim").field("done", now.done);
      json.field("total", now.total);
    });
  });
  methods.async("compact", [](RunningSite& site, std::optional<double> afterDays) {
    CompactRequest request;
    if (afterDays) request = {site.settings.clockGuard().read().earlierMs() - std::llround(*afterDays * kMsPerDay), 1};
    return jsonObject([report = site.compactor.run(request)](Json& json) {
      json.field("compressed", report.compressed).field("incompressible", report.noSmaller);
      json.field("readBytes", report.readBytes).field("savedBytes", report.savedBytes);
      json.field("remaining", report.remaining).values("damaged", report.damaged);
    });
  });
  methods.async("compactProgress", [](RunningSite& site) {
    return jsonObject(
        [now = site.compactor.progress()](Json& json) { json.field("done", now.done).field("total", now.total); });
  });
  methods.async("remove",
                [](RunningSite& site, const std::string& id, bool forget) { return site.expirer.remove(id, forget); });
}

}  // namespace tidings
