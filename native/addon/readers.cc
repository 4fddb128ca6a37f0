// What newsreaders ask for, and their posts.
#include "addon/binding.h"
#include "intake/post.h"
#include "nntp/retrieval.h"

namespace tidings {
namespace {

Answer answerOf(ListPage page) {
  return [page = std::move(page)](Napi::Env env) -> Napi::Value {
    Napi::Object result = Napi::Object::New(env);
    result.Set("lines", Napi::Buffer<char>::Copy(env, page.lines.data(), page.lines.size()));
    result.Set("next", static_cast<double>(page.next));
    return result;
  };
}

Column columnOf(const Napi::Value& value) {
  const auto given = value.As<Napi::Object>();
  return {textOf(given.Get("field")), given.Get("wildmat").IsString() ? textOf(given.Get("wildmat")) : ""};
}

Napi::Value activePage(Call call) {
  return withRelay(call, [from = numberOf(call[1]), wildmat = textOf(call[2]), name = textOf(call[3]),
                          since = static_cast<int64_t>(numberOf(call[4]))](Relay& relay) {
    GroupForm form = name == "counts" ? GroupForm::counts : GroupForm::active;
    if (name == "times") form = GroupForm::times;
    return answerOf(listActive(relay, wildmat, form, since, from));
  });
}

Napi::Value descriptionsPage(Call call) {
  return later(call.Env(), [wildmat = textOf(call[2]), text = textOf(call[3])] {
    return answerOf(ListPage{listDescriptions(text, wildmat), 0});
  });
}

Napi::Value rangePage(Call call) {
  return withRelay(
      call, [from = numberOf(call[1]), to = numberOf(call[2]), group = textOf(call[3]),
             column = columnOf(call[4])](Relay& relay) { return answerOf(listRange(relay, group, from, to, column)); });
}

Napi::Value newPage(Call call) {
  return withRelay(
      call, [from = numberOf(call[1]), wildmat = textOf(call[2]), since = static_cast<int64_t>(numberOf(call[3]))](
                Relay& relay) { return answerOf(listNew(relay, wildmat, since, from)); });
}

Napi::Value retrieveOne(Call call) {
  const auto given = call[1].As<Napi::Object>();
  const Place place{textOf(given.Get("id")), textOf(given.Get("group")), numberOf(given.Get("number")),
                    given.Get("step").As<Napi::Number>().Int32Value()};
  return withRelay(call, [place, column = columnOf(call[2])](Relay& relay) -> Answer {
    return [found = retrieve(relay, place, column)](Napi::Env env) -> Napi::Value {
      if (!found) return env.Undefined();
      Napi::Object result = Napi::Object::New(env);
      result.Set("number", static_cast<double>(found->number));
      result.Set("id", found->id);
      result.Set("lines", Napi::Buffer<char>::Copy(env, found->lines.data(), found->lines.size()));
      return result;
    };
  });
}

Napi::Value postOne(Call call) {
  const Poster poster{textOf(call[2]), call[3].ToBoolean()};
  return withRelay(call, [origin = originOf(call[1]), poster, text = textOf(call[4])](Relay& relay) {
    Stopwatch watch(Stage::parse);
    const Posted posted = post(relay, origin, poster, text, watch);
    return jsonObject([&](Json& json) {
      json.field("id", posted.id).field("verdict", nameOf(posted.verdict)).field("detail", posted.detail);
      writeStages(json.values("links", posted.links), watch, {Stage::parse, Stage::route, Stage::write, Stage::sync});
    });
  });
}

}  // namespace

void bindReaders(Napi::Object exports) {
  bind(exports, "listActive", activePage);
  bind(exports, "listDescriptions", descriptionsPage);
  bind(exports, "listRange", rangePage);
  bind(exports, "listNew", newPage);
  bind(exports, "retrieve", retrieveOne);
  bind(exports, "post", postOne);
}

}  // namespace tidings
