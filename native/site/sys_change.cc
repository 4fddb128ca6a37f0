// A new sys: which feed each entry is, and a new bitmap, compiled while articles go on being filed.
#include <algorithm>

#include "site/policy.h"
#include "site/sys_effect.h"

namespace tidings {
// What a change needs of the store, copied so that it can be worked out at leisure.
struct Policy::Snapshot {
  std::shared_ptr<const Sys> sys;
  std::vector<Feed> feeds;
  Definitions groups;
  std::vector<Standing> standings;  // by group
};

Policy::Snapshot Policy::snapshot() {
  return store_.read([this](const ReadView& view) {
    Snapshot now{routes_.sys, {}, view.groups().definitions(), {}};
    for (uint32_t id = 0; id < view.groups().size(); ++id) now.standings.push_back(standingOf(view.groups(), id));
    for (uint32_t id = 0; id < view.feedCount(); ++id) now.feeds.emplace_back(view.feed(id)).counts = view.countsOf(id);
    return now;
  });
}

namespace {

struct Assignment {
  std::vector<uint32_t> ofEntry;
  std::vector<Definition> sites;  // all of them, by id
};

// An entry keeps the feed of its name. A new name takes over the feed of one of its aliases
// if that name has left sys: this is how a site is renamed without losing its queue. It also takes over
// the feed of a leaving entry that had it as an alias, so that going back to the earlier sys undoes a rename.
Assignment assignFeeds(const Sys& sys, const std::vector<Feed>& feeds, const Sys& earlier = {}) {
  Assignment assignment;
  std::map<std::string, uint32_t> ids;
  for (uint32_t id = 0; id < feeds.size(); ++id) {
    ids[lowered(feeds[id].name)] = id;
    assignment.sites.push_back({id, feeds[id].name, "", 0});
  }
  for (const SysEntry& entry : sys.entries) {
    if (const auto known = ids.find(lowered(entry.name)); known != ids.end())
      assignment.sites[known->second].flag = 'y';
  }
  const auto feedForNewName = [&](const SysEntry& entry) {
    std::vector<std::string> otherNames = entry.aliases;
    const auto isItsName = [&entry](const std::string& alias) { return equalsIgnoringCase(alias, entry.name); };
    for (const SysEntry& old : earlier.entries) {
      if (std::ranges::any_of(old.aliases, isItsName)) otherNames.push_back(old.name);
    }
    for (const std::string& alias : otherNames) {
      const auto known = ids.find(lowered(alias));
      if (known != ids.end() && assignment.sites[known->second].flag.empty()) return known->second;
    }
    return static_cast<uint32_t>(assignment.sites.size());
  };
  for (const SysEntry& entry : sys.entries) {
    const uint32_t id = ids.try_emplace(lowered(entry.name), feedForNewName(entry)).first->second;
    if (id == assignment.sites.size()) assignment.sites.emplace_back();
    assignment.sites[id] = {id, entry.name, "y", 0};
    assignment.ofEntry.push_back(id);
  }
  return assignment;
}

std::unique_ptr<Router> compile(const Sys& sys, const Assignment& assignment, const Definitions& groups) {
  auto router = std::make_unique<Router>(sys, assignment.ofEntry);
  for (const Definition& group : groups.changes) router->addGroup(group.name);
  return router;
}

// All that decides what a feed gets, besides its patterns and its names.
std::vector<std::string> termsBySite(const Sys& sys, const Assignment& assignment) {
  std::vector<std::string> terms(assignment.sites.size());
  for (size_t i = 0; i < sys.entries.size(); ++i) {
    const SysEntry& entry = sys.entries[i];
    std::string& text = terms[assignment.ofEntry[i]];
    for (const Pattern& pattern : entry.distributions) text += pattern.text + ",";
    text += (entry.asInInn() ? "wildmat:" : ":") + entry.flags.typed;
  }
  return terms;
}

// Leaves out the sites for which nothing changes.
void nameChanges(std::vector<SiteEffect>& effects, const Assignment& assignment, const std::vector<Feed>& feeds) {
  for (const Definition& site : assignment.sites) {
    SiteEffect& effect = effects[site.id];
    const bool was = site.id < feeds.size() && feeds[site.id].inSys;
    effect.site = site.name;
    if (was == site.flag.empty()) {
      effect.change = was ? "removed" : "added";
    } else if (was && site.name != feeds[site.id].name) {
      effect.change = "renamed";
    } else if (effect.termsChanged ||
               effect.gains.count + effect.losses.count + effect.articlesGained + effect.articlesLost > 0) {
      effect.change = "changed";
    }
  }
  std::erase_if(effects, [](const SiteEffect& effect) { return effect.change.empty(); });
}

}  // namespace

Review Policy::reviewSys(std::string_view text, std::string_view site) {
  Diagnostics diagnostics(text);
  const std::string name = site.empty() ? settings_.live().site : std::string(site);
  Sys sys = parseSys(text, name, settings_.limits, diagnostics);
  Review review;
  if (diagnostics.errors.empty()) {
    const Snapshot now = snapshot();
    sys.closed = now.sys->closed;
    const Assignment assignment = assignFeeds(sys, now.feeds, *now.sys);
    const Assignment inForce = assignFeeds(*now.sys, now.feeds, *now.sys);
    const auto before = compile(*now.sys, inForce, now.groups);
    const auto after = compile(sys, assignment, now.groups);
    review.sites.resize(assignment.sites.size());
    compareOnGroups(*before, *after, now.groups, now.standings, review);
    compareOnArticles(*before, *after, store_, review);
    const auto oldTerms = termsBySite(*now.sys, inForce);
    const auto newTerms = termsBySite(sys, assignment);
    for (uint32_t id = 0; id < now.feeds.size(); ++id) {
      review.sites[id].termsChanged = !oldTerms[id].empty() && !newTerms[id].empty() && oldTerms[id] != newTerms[id];
    }
    nameChanges(review.sites, assignment, now.feeds);
    for (uint32_t id = 0; id < now.feeds.size(); ++id) {
      const Feed& feed = now.feeds[id];
      if (!feed.inSys || !assignment.sites[id].flag.empty() || feed.counts.queued == 0) continue;
      diagnostics.warn(text, "the site " + feed.name + " leaves sys with " + std::to_string(feed.counts.queued) +
                                 " articles queued; they can still be pulled. To rename it, write newname/" +
                                 feed.name);
    }
  }
  review.errors = std::move(diagnostics.errors);
  review.warnings = std::move(diagnostics.warnings);
  return review;
}

void Policy::applySys(std::string_view text, uint32_t revision) {
  Diagnostics diagnostics(text);
  Sys sys = parseSys(text, settings_.live().site, settings_.limits, diagnostics);
  requireSound(diagnostics, "sys");

  const std::scoped_lock one(changing_);
  const Snapshot now = snapshot();
  sys.closed = now.sys->closed;
  Routes routes;
  routes.sys = std::make_shared<Sys>(std::move(sys));
  const Assignment assignment = assignFeeds(*routes.sys, now.feeds, *now.sys);
  routes.router = compile(*routes.sys, assignment, now.groups);
  routes.siteOrder.assign(assignment.sites.size(), UINT32_MAX);
  for (auto i = static_cast<uint32_t>(assignment.ofEntry.size()); i-- > 0;) routes.siteOrder[assignment.ofEntry[i]] = i;
  Definitions changes{revision, assignment.sites};
  std::erase_if(changes.changes, [&feeds = now.feeds](const Definition& site) {
    return site.id < feeds.size() && feeds[site.id].name == site.name && feeds[site.id].inSys != site.flag.empty();
  });

  const bool changed = store_.write([&](Transaction& transaction) {
    const bool differs = transaction.sysRevision() != revision || !changes.changes.empty();
    if (differs) transaction.defineSites(changes);
    std::swap(routes_, routes);
    return differs;
  });
  if (changed) store_.checkpointSoon();
}

void Policy::applyPrivate(PrivateHierarchies closed) {
  const std::scoped_lock one(changing_);
  const Snapshot now = snapshot();
  auto sys = std::make_shared<Sys>(*now.sys);
  sys->closed = std::move(closed);
  auto router = compile(*sys, assignFeeds(*sys, now.feeds, *sys), now.groups);
  store_.write([&](Transaction& /*transaction*/) {
    routes_.sys = sys;
    routes_.router.swap(router);
  });
}

}  // namespace tidings
