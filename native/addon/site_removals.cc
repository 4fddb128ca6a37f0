// Site's methods for removing many articles at once.
#include <cstring>

#include "addon/binding.h"
#include "addon/running_site.h"
#include "query/bulk_removal.h"

namespace tidings {

static void convert(const Napi::Value& value, RemovalTerms& terms) {
  Fields given(value);
  given.read("poster", terms.poster).read("filters", terms.filters).read("groups", terms.groups);
  given.read("since", terms.sinceMs).read("until", terms.untilMs).read("end", terms.end);
}

void bindSiteRemovals(SiteMethods& methods) {
  methods.async("planRemoval", [](RunningSite& site, const RemovalTerms& terms) {
    const RemovalPlan plan = planRemoval(site.store, terms);
    Json fields = jsonObject([&plan](Json& json) {
      json.field("articles", plan.sequences.size()).field("end", plan.end);
      json.field("stored", plan.stored).field("queued", plan.queued);
      json.objects("groups", plan.groups,
                   [&json](const auto& group) { json.field("name", group.first).field("articles", group.second); });
      json.objects("examples", plan.examples, [&json](const RemovalPlan::Example& one) {
        json.field("id", one.id).field("from", one.from).field("subject", one.subject);
      });
    });
    std::string bytes(plan.sequences.size() * sizeof(uint64_t), '\0');
    if (!bytes.empty()) std::memcpy(bytes.data(), plan.sequences.data(), bytes.size());
    return WithBytes{std::move(fields), "sequences", std::move(bytes)};
  });
  methods.async("removeMany", [](RunningSite& site, const std::string& bytes, const std::string& remark) {
    std::vector<uint64_t> sequences(bytes.size() / sizeof(uint64_t));
    if (!sequences.empty()) std::memcpy(sequences.data(), bytes.data(), sequences.size() * sizeof(uint64_t));
    const uint64_t removed = removeArticles(site.store, site.events.remarks, sequences, remark);
    if (site.tree) site.tree->awaitPruned();
    return removed;
  });
}

}  // namespace tidings
