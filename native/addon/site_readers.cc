// Site's methods for the list of groups as newsreaders get it, for their cache, and for posts.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "nntp/listing.h"

namespace tidings {

static void convert(const Napi::Value& value, InnLock& lock) {
  Fields(value).read("secret", lock.secret).read("name", lock.name);
}

static void convert(const Napi::Value& value, Poster& poster) {
  Fields given(value);
  given.read("label", poster.name).read("admin", poster.trusted).read("signedIn", poster.signedIn);
  given.read("innLocks", poster.innLocks);
  const auto rights = value.As<Napi::Object>();
  convert(rights.Get("post"), poster.mayPost);
  convert(rights.Get("approve"), poster.mayApprove);
}

static void convert(const Napi::Value& value, ModerationTerms& terms) {
  Fields given(value);
  given.read("moderators", terms.moderators).read("whyNoMail", terms.whyNoMail).read("approvedFor", terms.approvedFor);
  given.read("providers", terms.providers);
}

void bindSiteReaders(SiteMethods& methods) {
  using Text = const std::string&;
  methods.async("listActive", [](RunningSite& site, GrantHandle grant, uint32_t from) {
    ListPage page = listActive(site.store, *grant, "*", GroupForm::active, 0, from);
    return WithBytes{jsonObject([&page](Json& json) { json.field("next", page.next); }), "lines",
                     std::move(page.lines)};
  });
  methods.sync("expectReaders",
               [](RunningSite& site, bool expected) { site.overviewFollower.expectReaders(expected); });
  methods.sync("overviewCache", [](RunningSite& site) {
    return jsonObject([cache = site.overviews.statistics()](Json& json) {
      json.field("hits", cache.hits).field("misses", cache.misses).field("bytes", cache.bytes);
    });
  });
  methods.async("post", [](RunningSite& site, const Origin& origin, const Poster& poster, const ModerationTerms& terms,
                           Text text) {
    Stopwatch watch(Stage::parse);
    Posted posted = site.intake.post(origin, poster, text, watch, terms);
    Json answer = jsonObject([&](Json& json) {
      json.field("id", posted.id).field("verdict", nameOf(posted.verdict)).field("detail", posted.detail);
      if (const auto& submission = posted.submission)
        json.key("moderator").object([&] {
          json.field("group", submission->group).field("address", submission->address);
        });
      writeStages(json.values("links", posted.links), watch, {Stage::parse, Stage::route, Stage::write, Stage::sync});
    });
    return WithBytes{std::move(answer), "text", posted.submission ? std::move(posted.submission->text) : ""};
  });
}

}  // namespace tidings
