// Filters, and the control messages that the server considers.
#include "addon/binding.h"
#include "query/filter_trial.h"
#include "query/group_controls.h"

namespace tidings {
namespace {

Napi::Value filterTrial(Call call) {
  return withRelay(call, [rule = filterRuleOf(call[1]), count = numberOf(call[2])](Relay& relay) {
    return jsonObject([trial = tryFilter(relay, rule, count)](Json& json) {
      json.field("tried", trial.tried).field("hits", trial.hits);
      json.objects("first", trial.first, [&json](const FilterTrial::Hit& hit) {
        json.field("id", hit.id).field("subject", hit.subject).field("detail", hit.complaint);
      });
    });
  });
}

Napi::Value collectFilterHits(Call call) {
  return withRelay(call, [](Relay& relay) {
    const Store::Access catalog(relay.store);
    return jsonObject([hits = std::exchange(relay.filterHits, {})](Json& json) {
      json.objects("filters", hits,
                   [&json](const auto& one) { json.field("name", one.first).field("hits", one.second); });
    });
  });
}

Napi::Value groupControls(Call call) {
  return withRelay(call, [from = numberOf(call[1])](Relay& relay) -> Answer {
    return [found = findGroupControls(relay, from)](Napi::Env env) {
      const Napi::Array messages = Napi::Array::New(env);
      for (const GroupControls::Message& one : found.messages) {
        const Napi::Object message = Napi::Object::New(env);
        message.Set("sequence", static_cast<double>(one.sequence));
        message.Set("source", one.source);
        message.Set("article", Napi::Buffer<char>::Copy(env, one.article.data(), one.article.size()));
        messages.Set(messages.Length(), message);
      }
      Napi::Object page = Napi::Object::New(env);
      page.Set("messages", messages);
      page.Set("next", static_cast<double>(found.next));
      page.Set("more", found.more);
      return page;
    };
  });
}

}  // namespace

FilterRule filterRuleOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  const auto text = [&given](const char* name, const char* usual) {
    return given.Get(name).IsString() ? textOf(given.Get(name)) : usual;
  };
  const auto number = [&given](const char* name) { return given.Get(name).IsNumber() ? numberOf(given.Get(name)) : 0; };
  return {text("name", ""), text("kind", ""),   text("mode", "") == "refuse", text("groups", "all"),
          number("limit"),  text("header", ""), text("pattern", ""),          number("minutes")};
}

void bindHousekeeping(Napi::Object exports) {
  bind(exports, "tryFilter", filterTrial);
  bind(exports, "collectFilterHits", collectFilterHits);
  bind(exports, "groupControls", groupControls);
}

}  // namespace tidings
