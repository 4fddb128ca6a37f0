// The class Site: opening it, configuring it, describing it and closing it.
#include <cmath>

#include "addon/binding.h"
#include "addon/running_site.h"
#include "addon/script_channel.h"

namespace tidings {

static void convert(const Napi::Value& value, UnknownGroups& mode) {
  convertName(value, mode, {"auto", "create", "junk"});
}
static void convert(const Napi::Value& value, Cancels& mode) { convertName(value, mode, {"locked", "all", "none"}); }

static void convert(const Napi::Value& value, SiteOptions& options) {
  double holdDays = 0;
  double graceDays = 0;
  std::vector<FilterRule> filters;
  LiveSettings& live = options.live;
  Limits& limits = options.limits;
  Fields given(value);
  given.read("folder", options.folder).read("archive", options.archive).read("spoolTree", options.spoolTree);
  given.read("expiresEarly", options.expiresEarly).read("segmentBytes", options.store.segmentBytes);
  given.read("reservedNumbers", options.store.copy.reservedNumbers).read("localBytes", options.store.copy.localBytes);
  given.read("refusal", options.store.copy.refusal);
  given.read("pathAlias", live.pathAlias);
  given.read("site", live.site).read("unknownGroups", live.unknownGroups).read("cancels", live.cancels);
  given.read("holdDays", holdDays).read("graceDays", graceDays).read("filters", filters);
  given.read("maxArticleBytes", limits.articleBytes).read("maxHeaderBytes", limits.headerBytes);
  given.read("maxGroupsPerArticle", limits.groupsPerArticle).read("maxUploadBytes", limits.uploadBytes);
  given.read("maxExpansionRatio", limits.expansionRatio).read("maxWrapperDepth", limits.wrapperDepth);
  given.read("maxDecoderBytes", limits.decoderBytes);
  given.read("maxGroups", limits.groups).read("maxSites", limits.sites);
  given.read("overviewCacheBytes", options.overviewCacheBytes);
  given.read("trustedMs", options.clockOptions.trustedMs).read("earliestMs", options.clockOptions.earliestMs);
  live.holdMs = std::llround(holdDays * kMsPerDay);
  live.graceMs = std::llround(graceDays * kMsPerDay);
  std::shared_ptr<ScriptChannel> script;
  given.read("scriptChannel", script);
  live.script = script;
  if (!filters.empty()) live.filters = std::make_shared<Filters>(filters);
  convert(value, options.store.budget);
}

void bindSite(Functions& functions, SiteMethods& methods) {
  functions.async("openSite", [](const SiteOptions& options) {
    auto site = std::make_shared<RunningSite>(posixFileSystem(), options);
    site->store.tendSpace();
    return site;
  });
  methods.async("configure", [](RunningSite& site, const SiteOptions& options) {
    site.settings.change(options.live);
    site.store.setBudget(options.store.budget);
  });
  methods.urgent("close", [](RunningSite& site) { site.close(); });
  methods.sync("failure", [](RunningSite& site) -> Answer {
    return [failure = site.store.failure()](Napi::Env env) { return Napi::String::New(env, failure); };
  });

  methods.urgent("status", [](RunningSite& running) {
    return jsonObject([site = running.status(), log = running.store.statistics(),
                       compression = running.compactor.totals(), id = running.store.identity().publicId()](Json& json) {
      json.field("articles", site.live.articles).field("articleBytes", site.live.bytes);
      json.field("held", site.held.articles).field("heldBytes", site.held.bytes);
      json.field("spoolBytes", site.room.logBytes).field("roomBytes", std::max<int64_t>(site.room.bytes, 0));
      json.field("compressedBytes", compression.compressedBytes).field("savedBytes", compression.savedBytes);
      json.field("full", site.room.full).field("syncs", log.syncs).field("syncSeconds", log.syncSeconds);
      if (site.room.full) json.field("whyFull", site.room.whyFull());
      if (site.treeBehind) json.field("treeBehind", *site.treeBehind);
      json.field("remembered", site.remembered).field("groups", site.groups).field("freeBytes", site.room.freeBytes);
      json.field("sysRevision", site.sysRevision).field("activeRevision", site.activeRevision);
      json.key("highest").object([&] { json.field("group", site.highestGroup).field("number", site.highestNumber); });
      json.field("storeId", std::to_string(id));
      json.field("nextSequence", site.nextSequence).field("lastRun", site.lastRun).values("problems", site.problems);
    });
  });
  methods.async("inspectFiles", [](RunningSite& site) { return site.store.inspectFiles(); });
  methods.sync("readClock", [](RunningSite& site) {
    return jsonObject([clock = site.settings.clockGuard().read()](Json& json) {
      json.field("nowMs", clock.nowMs).field("trustedMs", clock.trustedMs);
      json.field("unset", clock.unset).field("sinceStart", clock.sinceStart);
    });
  });
  methods.sync("confirmClock", [](RunningSite& site) { site.settings.clockGuard().confirm(); });
  methods.urgent("tendSpace", [](RunningSite& site) {
    site.store.tendSpace();
    return jsonObject([room = site.store.room()](Json& json) {
      json.field("shortfall", room.shortfall).field("full", room.full).field("snapshot", room.snapshot);
    });
  });
  methods.async("checkpoint", [](RunningSite& site) {
    site.store.checkpoint();
    if (site.tree) site.tree->awaitComplete();
  });
  methods.async("snapshot", [](RunningSite& site, const std::string& folder) {
    return jsonObject([&identity = site.store.identity(), snapshot = site.store.snapshot(folder),
                       losses = lossesOfLog(site.store)](Json& json) {
      json.field("store", std::to_string(identity.publicId())).field("epoch", std::to_string(identity.epoch));
      json.field("segment", snapshot.position.segment).field("offset", snapshot.position.offset);
      writeSegments(json.values("losses", losses), snapshot.segments);
    });
  });
}

}  // namespace tidings
