// Site's methods for groups. Article numbers cross as strings, since they may not fit a double.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "query/browse.h"
#include "query/group_arrivals.h"

namespace tidings {
namespace {

Json jsonOf(const GroupPage& page, std::string_view newsgroups, const Grant& grant) {
  const std::vector<std::string_view> descriptions = descriptionsOf(page, newsgroups);
  return jsonObject([&](Json& json) {
    json.field("total", page.total).objects("groups", page.groups, [&](const auto& group) {
      const GroupStatus& status = group.second;
      json.field("name", group.first).field("count", status.count).field("flag", flagShown(status.flag, grant));
      json.field("low", std::to_string(status.low)).field("high", std::to_string(status.high));
      const std::string_view description = descriptions[static_cast<size_t>(&group - page.groups.data())];
      if (!description.empty()) json.field("description", description);
    });
  });
}

}  // namespace

static void convert(const Napi::Value& value, GroupChoice& choice) {
  Fields given(value);
  given.read("search", choice.search).read("patterns", choice.patterns).read("flag", choice.flag);
  given.read("withArticles", choice.withArticles);
}

static void convert(const Napi::Value& value, ActiveEdit& edit) {
  Fields given(value);
  given.read("names", edit.names).read("chosen", edit.chosen).read("except", edit.except).read("flag", edit.flag);
}

void bindSiteGroups(SiteMethods& methods) {
  methods.async(
      "group", [](RunningSite& site, const std::string& name, const std::string& newsgroups, GrantHandle grant) {
        const std::optional<GroupStatus> status = grant->allows(name) ? describeGroup(site.store, name) : std::nullopt;
        return jsonOf(status ? GroupPage{1, {{name, *status}}} : GroupPage{}, newsgroups, *grant);
      });
  methods.async("groups", [](RunningSite& site, const GroupChoice& choice, uint32_t offset, InRange<1, 10000> limit,
                             const std::string& newsgroups, GrantHandle grant) {
    return jsonOf(listGroups(site.store, choice, offset, limit.value, *grant), newsgroups, *grant);
  });
  methods.async("overviews", [](RunningSite& site, const std::string& name, uint64_t before, InRange<1, 1000> limit,
                                GrantHandle grant) {
    const auto rows = listArticles(site.store, name, before, limit.value, *grant);
    if (!rows) return jsonNull();
    return jsonObject([&rows](Json& json) {
      json.objects("articles", *rows, [&json](const Overview& row) {
        json.field("number", std::to_string(row.number)).field("id", row.id).field("subject", row.subject);
        json.field("from", row.from).field("date", row.dateMs).field("bytes", row.size);
      });
    });
  });
  methods.async("groupArrivals", [](RunningSite& site, uint64_t from) {
    const GroupArrivals arrivals = countGroupArrivals(site.store, from);
    return jsonObject([&arrivals](Json& json) {
      json.field("time", arrivals.periodMs).field("next", arrivals.next).field("more", arrivals.more);
      json.objects("groups", arrivals.counts, [&json](const GroupArrivals::Count& one) {
        json.field("name", one.group).field("articles", one.articles).field("bytes", one.bytes);
      });
    });
  });
  methods.async("editActive", [](RunningSite& site, const std::string& text, const ActiveEdit& edit) {
    return editActive(site.store, text, edit);
  });
}

}  // namespace tidings
