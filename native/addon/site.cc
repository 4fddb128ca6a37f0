// Locking the data folder; opening, describing and closing the store.
#include <cmath>

#include "addon/binding.h"
#include "query/lookup.h"

namespace tidings {
namespace {

Napi::Value lock(Call call) {
  try {
    std::shared_ptr<FileLock> held = posixFileSystem().tryLock(textOf(call[0]));
    return held ? wrap(call.Env(), std::move(held)) : call.Env().Null();
  } catch (const TryLater&) {
    throw Napi::Error(call.Env(), errorOf(call.Env(), std::current_exception()));
  }
}

Napi::Value unlock(Call call) {
  unwrap<FileLock>(call[0]).reset();
  return call.Env().Undefined();
}

Conduct conductOf(const Napi::Object& given) {
  Conduct conduct;
  conduct.site = textOf(given.Get("site"));
  const std::string unknownGroups = textOf(given.Get("unknownGroups"));
  if (unknownGroups == "create") conduct.unknownGroups = UnknownGroups::create;
  if (unknownGroups == "junk") conduct.unknownGroups = UnknownGroups::junk;
  conduct.holdMs = std::llround(given.Get("holdDays").As<Napi::Number>().DoubleValue() * kMsPerDay);
  const std::string cancels = textOf(given.Get("cancels"));
  if (cancels == "all") conduct.cancels = Cancels::all;
  if (cancels == "none") conduct.cancels = Cancels::none;
  const auto filters = given.Get("filters").As<Napi::Array>();
  std::vector<FilterRule> rules(filters.Length());
  for (uint32_t i = 0; i < rules.size(); ++i) rules[i] = filterRuleOf(filters.Get(i));
  try {
    if (!rules.empty()) conduct.filters = std::make_shared<Filters>(rules);
  } catch (const BadRequest&) {
    throw Napi::Error(given.Env(), errorOf(given.Env(), std::current_exception()));
  }
  return conduct;
}

Budget budgetOf(const Napi::Object& given) {
  return {numberOf(given.Get("maxSpoolBytes")), numberOf(given.Get("minFreeBytes")),
          textOf(given.Get("whenFull")) == "evict"};
}

RelayOptions optionsOf(const Napi::Object& given) {
  RelayOptions options;
  options.folder = textOf(given.Get("folder"));
  options.conduct = conductOf(given);
  options.limits = {.articleBytes = numberOf(given.Get("maxArticleBytes")),
                    .headerBytes = numberOf(given.Get("maxHeaderBytes")),
                    .groupsPerArticle = numberOf(given.Get("maxGroupsPerArticle")),
                    .uploadBytes = numberOf(given.Get("maxUploadBytes")),
                    .expansionRatio = numberOf(given.Get("maxExpansionRatio")),
                    .wrapperDepth = numberOf(given.Get("maxWrapperDepth")),
                    .groups = numberOf(given.Get("maxGroups")),
                    .sites = numberOf(given.Get("maxSites"))};
  options.store.segmentBytes = static_cast<uint32_t>(numberOf(given.Get("segmentBytes")));
  options.store.budget = budgetOf(given);
  options.archive = textOf(given.Get("archive"));
  options.spoolTree = textOf(given.Get("spoolTree"));
  options.expiresEarly = given.Get("expiresEarly").ToBoolean();
  return options;
}

Napi::Value open(Call call) {
  return later(call.Env(), [options = optionsOf(call[0].As<Napi::Object>())]() -> Answer {
    auto relay = std::make_shared<Relay>(posixFileSystem(), options);
    relay->store.tendSpace();
    return [relay](Napi::Env env) { return wrap(env, relay); };
  });
}

Napi::Value configure(Call call) {
  const auto given = call[1].As<Napi::Object>();
  return withRelay(call, [conduct = conductOf(given), budget = budgetOf(given)](Relay& relay) {
    relay.setConduct(conduct);
    relay.store.space().setBudget(budget);
    return jsonNull();
  });
}

Napi::Value close(Call call) {
  return later(call.Env(), [relay = std::exchange(unwrap<Relay>(call[0]), nullptr)]() -> Answer {
    relay->close();
    return jsonNull();
  });
}

Napi::Value failure(Call call) { return Napi::String::New(call.Env(), unwrap<Relay>(call[0])->store.failure()); }

Napi::Value checkpoint(Call call) {
  return withRelay(call, [](Relay& relay) {
    relay.store.checkpoint();
    if (relay.tree) relay.tree->awaitComplete();
    return jsonNull();
  });
}

Napi::Value status(Call call) {
  return withRelay(call, [](Relay& relay) {
    return jsonObject([&log = relay.store.log(), site = describeSite(relay)](Json& json) {
      json.field("articles", site.live.articles).field("articleBytes", site.live.bytes);
      json.field("held", site.held.articles).field("heldBytes", site.held.bytes);
      json.field("spoolBytes", site.room.logBytes).field("roomBytes", std::max<int64_t>(site.room.bytes, 0));
      json.field("full", site.room.full).field("syncs", log.syncs()).field("syncSeconds", log.syncSeconds());
      if (site.treeBehind) json.field("treeBehind", *site.treeBehind);
      json.field("remembered", site.remembered).field("groups", site.groups).field("freeBytes", site.room.freeBytes);
      json.field("sysRevision", site.sysRevision).field("activeRevision", site.activeRevision);
      json.key("highest").object([&] { json.field("group", site.highestGroup).field("number", site.highestNumber); });
      json.field("nextSequence", site.nextSequence).field("lastRun", site.lastRun).values("problems", site.problems);
    });
  });
}

}  // namespace

void bindSite(Napi::Object exports) {
  bind(exports, "lock", lock);
  bind(exports, "unlock", unlock);
  bind(exports, "open", open);
  bind(exports, "configure", configure);
  bind(exports, "close", close);
  bind(exports, "failure", failure);
  bind(exports, "checkpoint", checkpoint);
  bind(exports, "status", status);
}

}  // namespace tidings
