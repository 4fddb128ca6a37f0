// The parsers and matchers that need no store. server/core/formats.ts is the other side.
#include <future>

#include "addon/binding.h"
#include "article/headers.h"
#include "article/lists.h"
#include "policy/group_lists.h"
#include "policy/sys.h"
#include "site/policy.h"

namespace tidings {
namespace {

// Parsed by the first request, off the event loop.
struct LazyGroupLists {
  std::shared_future<std::unique_ptr<GroupLists>> parsed;
};

Answer partsOf(const std::string& article) {
  return [article](Napi::Env env) {
    const auto copy = [env](std::string_view bytes) { return answerOf(std::string(bytes))(env); };
    const Napi::Array headers = Napi::Array::New(env);
    for (const auto& [name, value] : listHeaders(article)) {
      const Napi::Object header = Napi::Object::New(env);
      header.Set("name", copy(name));
      header.Set("value", copy(value));
      const char* afterColon = name.data() + name.size() + 1;
      header.Set("lead", copy({afterColon, value.empty() ? afterColon : value.data()}));
      headers.Set(headers.Length(), header);
    }
    Napi::Object parts = Napi::Object::New(env);
    parts.Set("headers", headers);
    parts.Set("body", copy(splitArticle(article).second));
    return parts;
  };
}

}  // namespace

static void convert(const Napi::Value& value, GroupRequest::Group& group) {
  Fields(value).read("name", group.name).read("moderated", group.moderated).read("description", group.description);
}

void bindFormats(Napi::Env env, Functions& functions) {
  using Text = const std::string&;
  functions.sync("splitArticle", [](Text article) { return partsOf(article); });
  functions.sync("isControllableName", [](Text name) { return isControllableName(name); });
  functions.sync("fitsSenders", [](Text list, Text address) { return fitsSenders(list, address); });
  functions.sync("fittingWildmat", [](Text wildmat, const std::vector<std::string>& names) {
    std::vector<std::string> fitting = names;
    std::erase_if(fitting, [wanted = Wildmat(wildmat)](Text name) { return !wanted.matches(name); });
    return jsonObject([&fitting](Json& json) { json.values("names", fitting); });
  });
  functions.async("firstCovering", [](const std::vector<std::string>& lists, Text names) {
    std::vector<std::string_view> groups;
    splitNewsgroups(names, groups);
    return jsonObject([&](Json& json) { json.values("places", firstCovering(lists, groups)); });
  });
  functions.async("groupNames", [](Text list) {
    return jsonObject([&list](Json& json) { json.values("names", groupNames(list)); });
  });
  functions.async("filterGroups", [](Text list, Text patterns) { return linesMatching(list, patterns); });
  functions.async("replaceGroupLines", [](Text list, Text lines) { return replaceGroupLines(list, lines); });
  functions.async("addMissingGroups", [](Text ours, Text theirs) { return addMissingGroups(ours, theirs); });

  functions.sync("openGroupLists", [](Text active, Text newsgroups, Text sys, Text site) {
    auto parse = [active = std::string(active), newsgroups = std::string(newsgroups), sys, site]() mutable {
      Diagnostics ignored(sys);
      return std::make_unique<GroupLists>(std::move(active), std::move(newsgroups),
                                          parseSys(sys, site, {}, ignored).own.patterns);
    };
    return std::make_shared<LazyGroupLists>(LazyGroupLists{std::async(std::launch::deferred, std::move(parse))});
  });
  Methods<LazyGroupLists> methods(env, "GroupLists");
  methods.async("changesFor",
                [](LazyGroupLists& lists, bool remove, const std::vector<GroupRequest::Group>& groups, Text scope) {
                  return jsonObject([changes = lists.parsed.get()->changesFor({remove, groups, scope})](Json& json) {
                    json.objects("changes", changes, [&json](const GroupChange& change) {
                      json.field("name", change.name).field("active", change.active);
                      json.field("newsgroups", change.newsgroups);
                    });
                  });
                });
  // A long list is freed off the event loop too. No request may follow.
  methods.async("close", [](LazyGroupLists& lists) { lists.parsed = {}; });
}

}  // namespace tidings
