// Checking, applying and reading back the policy files.
#include "site/policy.h"

#include "addon/binding.h"
#include "policy/active.h"
#include "query/policy_preview.h"

namespace tidings {
namespace {

void writeSample(Json& json, std::string_view name, const Sample& sample) {
  json.key(name).object([&] { json.field("count", sample.count).values("names", sample.names); });
}

void writeDiagnostics(Json& json, const std::vector<Diagnostic>& errors, const std::vector<Diagnostic>& warnings) {
  const auto write = [&json](const Diagnostic& one) {
    json.field("line", one.line).field("column", one.column).field("message", one.message);
  };
  json.objects("errors", errors, write).objects("warnings", warnings, write);
}

Json jsonOf(const std::vector<Diagnostic>& errors, const std::vector<Diagnostic>& warnings, const auto& writeEffect) {
  return jsonObject([&](Json& json) {
    writeDiagnostics(json, errors, warnings);
    json.key("effect").object([&] { writeEffect(json); });
  });
}

Napi::Value checkSys(Call call) {
  return withRelay(call, [text = textOf(call[1])](Relay& relay) {
    const Review review = reviewSys(relay, text);
    return jsonOf(review.errors, review.warnings, [&review](Json& json) {
      json.objects("sites", review.sites, [&json](const SiteEffect& effect) {
        json.field("site", effect.site).field("change", effect.change);
        writeSample(json, "gains", effect.gains);
        writeSample(json, "losses", effect.losses);
      });
    });
  });
}

Napi::Value checkActive(Call call) {
  return withRelay(call, [text = textOf(call[1])](Relay& relay) {
    const Review review = reviewActive(relay, text);
    return jsonOf(review.errors, review.warnings, [&review](Json& json) {
      writeSample(json, "added", review.added);
      writeSample(json, "removed", review.removed);
      writeSample(json, "changed", review.changed);
    });
  });
}

Napi::Value checkExplist(Call call) {
  return withRelay(call, [text = textOf(call[1])](Relay& relay) {
    const Review review = reviewExplist(relay, text);
    return jsonOf(review.errors, review.warnings, [](Json& /*json*/) {});
  });
}

Napi::Value checkDescriptions(Call call) {
  return later(call.Env(), [text = textOf(call[1])]() -> Answer {
    Diagnostics diagnostics(text);
    const size_t count = checkNewsgroups(text, diagnostics);
    return jsonOf(diagnostics.errors, diagnostics.warnings, [count](Json& json) { json.field("described", count); });
  });
}

template <void (*Apply)(Relay&, std::string_view, uint32_t)>
Napi::Value apply(Call call) {
  return withRelay(call, [text = textOf(call[1]), revision = static_cast<uint32_t>(numberOf(call[2]))](Relay& relay) {
    Apply(relay, text, revision);
    return jsonNull();
  });
}

Napi::Value readActive(Call call) {
  return withRelay(call, [saved = textOf(call[1])](Relay& relay) -> Answer {
    return [live = liveActive(relay, saved)](Napi::Env env) -> Napi::Value {
      Napi::Object result = Napi::Object::New(env);
      result.Set("text", Napi::Buffer<char>::Copy(env, live.text.data(), live.text.size()));
      result.Set("tag", std::to_string(live.tag));
      return result;
    };
  });
}

// Only reads the text, so it is quick enough to call as someone types.
Napi::Value outline(Call call) {
  return withRelay(call, [file = textOf(call[1]), text = textOf(call[2])](Relay& relay) {
    Diagnostics diagnostics(text);
    std::vector<Typed> entries;
    if (file == "sys") entries = parseSys(text, relay.conduct().site, relay.options.limits, diagnostics).typed;
    if (file == "explist") entries = parseExplist(text, diagnostics).typed;
    if (file == "active") parseActive(text, relay.options.limits, diagnostics);
    if (file == "newsgroups") checkNewsgroups(text, diagnostics);
    return jsonObject([&](Json& json) {
      writeDiagnostics(json, diagnostics.errors, diagnostics.warnings);
      json.objects("entries", entries, [&json](const Typed& entry) {
        json.field("line", entry.line).field("lastLine", entry.lastLine).values("fields", entry.fields);
      });
    });
  });
}

Napi::Value routingMap(Call call) {
  return withRelay(call, [under = textOf(call[1]), limit = numberOf(call[2])](Relay& relay) {
    return jsonObject([map = mapRouting(relay, under, limit)](Json& json) {
      json.values("sites", map.sites).field("hierarchies", map.hierarchies);
      json.objects("rows", map.rows, [&json](const RoutingMap::Row& row) {
        json.field("name", row.name).field("groups", row.groups).field("deeper", row.deeper).values("fed", row.fed);
      });
    });
  });
}

}  // namespace

void bindPolicy(Napi::Object exports) {
  bind(exports, "checkSys", checkSys);
  bind(exports, "checkActive", checkActive);
  bind(exports, "checkNewsgroups", checkDescriptions);
  bind(exports, "applySys", apply<applySys>);
  bind(exports, "applyActive", apply<applyActive>);
  bind(exports, "checkExplist", checkExplist);
  bind(exports, "applyExplist", apply<applyExplist>);
  bind(exports, "readActive", readActive);
  bind(exports, "outline", outline);
  bind(exports, "routingMap", routingMap);
}

}  // namespace tidings
