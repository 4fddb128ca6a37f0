// Site's methods for what newsreaders ask, and for their posts.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "nntp/retrieval.h"

namespace tidings {
namespace {

WithBytes withLines(ListPage page) {
  return {jsonObject([&page](Json& json) { json.field("next", page.next); }), "lines", std::move(page.lines)};
}

}  // namespace

void convert(const Napi::Value& value, GroupForm& form) { convertName(value, form, {"active", "counts", "times"}); }

void convert(const Napi::Value& value, Column& column) {
  Fields(value).read("field", column.field).read("wildmat", column.wildmat);
}

void convert(const Napi::Value& value, Place& place) {
  Fields(value).read("id", place.id).read("group", place.group).read("number", place.number).read("step", place.step);
}

void bindSiteReaders(SiteMethods& methods) {
  using Text = const std::string&;
  methods.async("listActive", [](RunningSite& site, uint64_t from, Text wildmat, GroupForm form, int64_t since) {
    return withLines(listActive(site.store, wildmat, form, since, from));
  });
  methods.async("listDescriptions", [](RunningSite& /*site*/, uint64_t /*from*/, Text wildmat, Text newsgroups) {
    return withLines({listDescriptions(newsgroups, wildmat), 0});
  });
  methods.async("listRange", [](RunningSite& site, uint64_t from, uint64_t to, Text group, const Column& column) {
    return withLines(listRange(site.store, group, from, to, column));
  });
  methods.async("listNew", [](RunningSite& site, uint64_t from, Text wildmat, int64_t since) {
    return withLines(listNew(site.store, wildmat, since, from));
  });
  methods.async("retrieve",
                [](RunningSite& site, const Place& place, const Column& column) -> std::optional<WithBytes> {
                  std::optional<Retrieved> found = retrieve(site.store, place, column);
                  if (!found) return std::nullopt;
                  return WithBytes{
                      jsonObject([&found](Json& json) { json.field("number", found->number).field("id", found->id); }),
                      "lines", std::move(found->lines)};
                });
  methods.async("post", [](RunningSite& site, const Origin& origin, Text poster, bool trusted, Text text) {
    Stopwatch watch(Stage::parse);
    const Posted posted = site.intake.post(origin, {poster, trusted}, text, watch);
    return jsonObject([&](Json& json) {
      json.field("id", posted.id).field("verdict", nameOf(posted.verdict)).field("detail", posted.detail);
      writeStages(json.values("links", posted.links), watch, {Stage::parse, Stage::route, Stage::write, Stage::sync});
    });
  });
}

}  // namespace tidings
