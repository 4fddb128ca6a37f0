#include "site/sys_effect.h"

#include "site/stored_routing.h"
#include "store/cursor.h"

namespace tidings {
namespace {

constexpr uint64_t kArticlesTried = 5000;

// Calls `visit(site)` for those in `some` that are not in `others`.
void forEachOnlyIn(ConstBits some, ConstBits others, const auto& visit) {
  forEachBit(some, [&](uint32_t site) {
    if (!testBit(others, site)) visit(site);
  });
}

ConstBits sitesFedWith(Router& router, const StoredRouting& article) {
  router.begin();
  for (const std::string_view name : article.headers.groups()) router.listUnknown(name);
  return router.wanted() ? router.sites(article.routing) : ConstBits();
}

}  // namespace

Standing standingOf(const Groups& groups, uint32_t id) {
  const auto home = groups.resolve(id);
  if (!groups[id].active() || (home && groups[*home].flag == "x")) return Standing::refused;
  return home && groups[*home].flag == "m" ? Standing::moderated : Standing::unmoderated;
}

ConstBits sitesFed(Router& router, uint32_t group, Standing standing) {
  if (standing == Standing::refused || !router.wanted(group)) return {};
  router.begin();
  router.list(group);
  return router.sites({"", "", "", standing == Standing::moderated, 0, 1});
}

void compareOnGroups(Router& before, Router& after, const Definitions& groups, std::span<const Standing> standings,
                     Review& review) {
  for (const Definition& group : groups.changes) {
    const Standing standing = standings[group.id];
    if (standing != Standing::refused && before.wanted(group.id) != after.wanted(group.id))
      (after.wanted(group.id) ? review.newlyAccepted : review.newlyRefused).add(group.name);
    const ConstBits had = sitesFed(before, group.id, standing);
    const ConstBits has = sitesFed(after, group.id, standing);
    if (std::ranges::equal(had, has)) continue;
    forEachOnlyIn(has, had, [&](uint32_t site) { review.sites[site].gains.add(group.name); });
    forEachOnlyIn(had, has, [&](uint32_t site) { review.sites[site].losses.add(group.name); });
  }
}

void compareOnArticles(Router& before, Router& after, Store& store, Review& review) {
  const uint64_t end = Cursor::ofHistory(store).end();
  Cursor cursor = Cursor::ofHistory(store, end - std::min(end, kArticlesTried), end);
  // So that sys can be changed while the bucket is out of reach.
  const auto here = [&store](const ReadView& /*view*/, const Found& found) { return !store.isRemote(found); };
  for (auto records = cursor.nextArticles(here); !records.empty(); records = cursor.nextArticles(here)) {
    for (const ArticleRecord& record : records) {
      const StoredRouting article(record);
      const ConstBits had = sitesFedWith(before, article);
      const ConstBits has = sitesFedWith(after, article);
      forEachOnlyIn(has, had, [&](uint32_t site) { ++review.sites[site].articlesGained; });
      forEachOnlyIn(had, has, [&](uint32_t site) { ++review.sites[site].articlesLost; });
    }
    review.articlesTried += records.size();
  }
}

}  // namespace tidings
