// The parsers and matchers that need no store. server/core/formats.ts is the other side.
#include <future>

#include "addon/binding.h"
#include "article/headers.h"
#include "article/lists.h"
#include "policy/group_lists.h"
#include "policy/sys.h"

namespace tidings {
namespace {

template <typename Convert>
auto itemsOf(const Napi::Value& value, Convert convert) {
  const auto given = value.As<Napi::Array>();
  std::vector<decltype(convert(value))> items;
  items.reserve(given.Length());
  for (uint32_t i = 0; i < given.Length(); ++i) items.push_back(convert(given.Get(i)));
  return items;
}

GroupRequest::Group listedGroupOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  return {textOf(given.Get("name")), given.Get("moderated").ToBoolean(), textOf(given.Get("description"))};
}

Napi::Value articleParts(Call call) {
  const auto copy = [&call](std::string_view bytes) {
    return Napi::Buffer<char>::Copy(call.Env(), bytes.data(), bytes.size());
  };
  const std::string article = textOf(call[0]);
  const Napi::Array headers = Napi::Array::New(call.Env());
  for (const auto& [name, value] : listHeaders(article)) {
    const Napi::Object header = Napi::Object::New(call.Env());
    header.Set("name", copy(name));
    header.Set("value", copy(value));
    headers.Set(headers.Length(), header);
  }
  Napi::Object parts = Napi::Object::New(call.Env());
  parts.Set("headers", headers);
  parts.Set("body", copy(splitArticle(article).second));
  return parts;
}

Napi::Value controllableName(Call call) { return Napi::Boolean::New(call.Env(), isControllableName(textOf(call[0]))); }

Napi::Value senderFits(Call call) {
  return Napi::Boolean::New(call.Env(), fitsSenders(textOf(call[0]), textOf(call[1])));
}

Napi::Value coveringLists(Call call) {
  return later(call.Env(), [lists = itemsOf(call[0], textOf), names = textOf(call[1])]() -> Answer {
    std::vector<std::string_view> groups;
    splitNewsgroups(names, groups);
    return jsonObject([&](Json& json) { json.values("places", firstCovering(lists, groups)); });
  });
}

Napi::Value namesOfGroups(Call call) {
  return later(call.Env(), [list = textOf(call[0])]() -> Answer {
    return jsonObject([&list](Json& json) { json.values("names", groupNames(list)); });
  });
}

template <std::string (*Edit)(std::string_view, std::string_view)>
Napi::Value editedList(Call call) {
  return later(call.Env(), [list = textOf(call[0]), other = textOf(call[1])]() -> Answer { return Edit(list, other); });
}

// The files are parsed by the first request and freed by close(), both off the event loop.
class GroupListsHandle : public Napi::ObjectWrap<GroupListsHandle> {
 public:
  explicit GroupListsHandle(Call call) : ObjectWrap(call) {
    auto read = [active = textOf(call[0]), newsgroups = textOf(call[1]), sys = textOf(call[2]),
                 site = textOf(call[3])]() mutable {
      Diagnostics ignored(sys);
      return std::make_unique<GroupLists>(std::move(active), std::move(newsgroups),
                                          parseSys(sys, site, {}, ignored).accepted);
    };
    lists_ = std::async(std::launch::deferred, std::move(read));
  }

  Napi::Value changesFor(Call call) {
    if (!lists_.valid()) throw Napi::Error::New(call.Env(), "the group lists are closed");
    GroupRequest request{call[0].ToBoolean(), itemsOf(call[1], listedGroupOf), textOf(call[2])};
    return later(call.Env(), [lists = lists_, request = std::move(request)]() -> Answer {
      return jsonObject([&](Json& json) {
        json.objects("changes", lists.get()->changesFor(request), [&json](const GroupChange& change) {
          json.field("name", change.name).field("active", change.active).field("newsgroups", change.newsgroups);
        });
      });
    });
  }

  Napi::Value close(Call call) {
    return later(call.Env(), [lists = std::move(lists_)]() -> Answer { return jsonNull(); });
  }

 private:
  std::shared_future<std::unique_ptr<GroupLists>> lists_;
};

}  // namespace

void bindFormats(Napi::Object exports) {
  bind(exports, "splitArticle", articleParts);
  bind(exports, "isControllableName", controllableName);
  bind(exports, "fitsSenders", senderFits);
  bind(exports, "firstCovering", coveringLists);
  bind(exports, "groupNames", namesOfGroups);
  bind(exports, "replaceGroupLines", editedList<replaceGroupLines>);
  bind(exports, "addMissingGroups", editedList<addMissingGroups>);
  using Lists = GroupListsHandle;
  exports.Set("GroupLists", Lists::DefineClass(exports.Env(), "GroupLists",
                                               {Lists::InstanceMethod<&Lists::changesFor>("changesFor"),
                                                Lists::InstanceMethod<&Lists::close>("close")}));
}

}  // namespace tidings
