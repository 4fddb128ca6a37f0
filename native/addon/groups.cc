// Listing, describing and editing groups. Article numbers cross as strings, since they may not fit a double.
#include "addon/binding.h"
#include "policy/active.h"
#include "query/browse.h"
#include "site/policy.h"

namespace tidings {
namespace {

GroupChoice choiceOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  const auto part = [&given](const char* name) { return given.Get(name).IsString() ? textOf(given.Get(name)) : ""; };
  return {part("search"), part("patterns"), part("flag"), given.Get("withArticles").ToBoolean()};
}

Json jsonOf(const GroupPage& page, std::string_view newsgroups) {
  NameMap names;
  for (const auto& [name, status] : page.groups) names.add(name);
  const std::vector<std::string_view> descriptions = findDescriptions(newsgroups, names);
  return jsonObject([&](Json& json) {
    json.field("total", page.total).objects("groups", page.groups, [&](const auto& group) {
      const GroupStatus& status = group.second;
      json.field("name", group.first)
          .field("low", std::to_string(status.low))
          .field("high", std::to_string(status.high));
      json.field("count", status.count).field("flag", status.flag);
      const std::string_view description = descriptions[names.add(group.first)];
      if (!description.empty()) json.field("description", description);
    });
  });
}

Napi::Value oneGroup(Call call) {
  return withRelay(call, [name = textOf(call[1]), newsgroups = textOf(call[2])](Relay& relay) {
    const std::optional<GroupStatus> status = describeGroup(relay, name);
    return jsonOf(status ? GroupPage{1, {{name, *status}}} : GroupPage{}, newsgroups);
  });
}

Napi::Value someGroups(Call call) {
  return withRelay(call, [choice = choiceOf(call[1]), offset = numberOf(call[2]), limit = numberOf(call[3]),
                          newsgroups = textOf(call[4])](Relay& relay) {
    return jsonOf(listGroups(relay, choice, offset, limit), newsgroups);
  });
}

Napi::Value overviews(Call call) {
  return withRelay(call, [name = textOf(call[1]), before = numberOf(call[2]), limit = numberOf(call[3])](Relay& relay) {
    const auto rows = listArticles(relay, name, before, limit);
    if (!rows) return jsonNull();
    return jsonObject([&rows](Json& json) {
      json.objects("articles", *rows, [&json](const Overview& row) {
        json.field("number", std::to_string(row.number)).field("id", row.id).field("subject", row.subject);
        json.field("from", row.from).field("date", row.dateMs).field("bytes", row.size);
      });
    });
  });
}

Napi::Value editedActive(Call call) {
  const auto given = call[2].As<Napi::Object>();
  ActiveEdit edit;
  edit.flag = textOf(given.Get("flag"));
  if (given.Get("chosen").IsObject()) edit.chosen = choiceOf(given.Get("chosen"));
  const auto names = given.Get("names").As<Napi::Array>();
  for (uint32_t i = 0; i < names.Length(); ++i) edit.names.push_back(textOf(names.Get(i)));
  return withRelay(call, [text = textOf(call[1]), edit](Relay& relay) { return editActive(relay, text, edit); });
}

Napi::Value filteredGroups(Call call) {
  return later(call.Env(), [text = textOf(call[0]), patterns = textOf(call[1])]() -> Answer {
    Diagnostics diagnostics(text);
    checkIsText(text, diagnostics);
    requireSound(diagnostics, "the list");
    return filterGroups(text, requirePatterns(patterns));
  });
}

}  // namespace

void bindGroups(Napi::Object exports) {
  bind(exports, "group", oneGroup);
  bind(exports, "groups", someGroups);
  bind(exports, "overviews", overviews);
  bind(exports, "editActive", editedActive);
  bind(exports, "filterGroups", filteredGroups);
}

}  // namespace tidings
