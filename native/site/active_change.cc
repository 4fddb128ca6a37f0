// A new active: the difference from the live group list becomes one record of the log.
#include <algorithm>

#include "policy/active.h"
#include "site/policy.h"

namespace tidings {
namespace {

Active parseWithRequiredGroups(std::string_view text, const Limits& limits, Diagnostics& diagnostics) {
  Active active = parseActive(text, limits, diagnostics);
  if (!diagnostics.errors.empty()) return active;
  for (const std::string_view name : {"control", "junk"}) {
    if (active.names.add(name) == active.groups.size()) active.groups.push_back({.name = name});
  }
  return active;
}

std::vector<Definition> differences(const Groups& groups, const Active& active) {
  std::vector<Definition> changes;
  std::vector<bool> listed(groups.size());
  uint32_t nextId = groups.size();
  for (const ActiveGroup& group : active.groups) {
    const auto id = groups.idOf(group.name);
    if (id) listed[*id] = true;
    if (id && groups[*id].flag == group.flag && groups[*id].high >= group.high) continue;
    changes.push_back({id ? *id : nextId++, std::string(group.name), std::string(group.flag), group.high});
  }
  for (uint32_t id = 0; id < groups.size(); ++id) {
    if (!listed[id] && groups[id].active()) changes.push_back({id, std::string(groups.name(id)), "", 0});
  }
  return changes;
}

std::string removalWarning(const Sample& inUse) {
  const std::string others = inUse.count > 1 ? " and " + std::to_string(inUse.count - 1) + " more" : "";
  return "this removes groups that hold articles (" + inUse.names[0] + others +
         "); unless the groups are listed again, those go once grace-days have passed, or when someone runs expire";
}

}  // namespace

Review Policy::reviewActive(std::string_view text) {
  Diagnostics diagnostics(text);
  const Active active = parseWithRequiredGroups(text, settings_.limits, diagnostics);
  Review review;
  if (diagnostics.errors.empty()) {
    Sample inUse;
    store_.read([&](const ReadView& view) {
      const Groups& groups = view.groups();
      for (Definition& change : differences(groups, active)) {
        if (change.id >= groups.size() || !groups[change.id].active()) {
          review.added.add(change.name);
          continue;
        }
        (change.flag.empty() ? review.removed : review.changed).add(change.name);
        if (change.flag.empty() && groups[change.id].articles.count() > 0) inUse.add(change.name);
        if (change.flag == groups[change.id].flag) continue;
        change.created = settings_.clock() / 1000;
        review.groupChanges.push_back(std::move(change));
      }
    });
    if (inUse.count > 0) diagnostics.warn(text, removalWarning(inUse));
  }
  review.errors = std::move(diagnostics.errors);
  review.warnings = std::move(diagnostics.warnings);
  return review;
}

void Policy::applyActive(std::string_view text, uint32_t revision, std::string_view basis) {
  Diagnostics diagnostics(text);
  const Active active = parseWithRequiredGroups(text, settings_.limits, diagnostics);
  requireSound(diagnostics, "active");
  const int64_t now = settings_.clockGuard().read().laterMs() / 1000;  // a removed group's grace counts from it
  NameMap seen;
  for (const std::string_view name : groupNames(basis)) seen.add(name);
  const std::scoped_lock one(changing_);
  const bool changed = store_.write([&](Transaction& transaction) {
    Definitions changes{revision, differences(transaction.groups(), active)};
    std::erase_if(changes.changes, [&](const Definition& change) {
      return change.flag.empty() && !basis.empty() && !seen.find(change.name);
    });
    for (Definition& change : changes.changes) change.created = now;
    if (changes.changes.empty() && revision == transaction.activeRevision()) return false;
    transaction.defineGroups(changes);
    std::ignore = router(transaction);  // so that the next article need not wait for the new rows
    return true;
  });
  if (changed) store_.checkpointSoon();
}

LiveActive Policy::liveActive(std::string_view saved) {
  std::vector<uint64_t> lows;
  std::vector<Definition> groups = store_.read([&lows](const ReadView& view) {
    for (uint32_t id = 0; id < view.groups().size(); ++id) lows.push_back(view.groups()[id].low());
    return view.groups().definitions().changes;
  });
  std::erase_if(groups, [](const Definition& group) { return group.flag.empty(); });
  std::ranges::sort(groups, {}, &Definition::name);

  LiveActive live;
  const auto writeOnce = [&](Definition& group, std::string& out) {
    if (group.flag.empty()) return;
    appendActiveLine(out, group.name, group.high, lows[group.id], group.flag);
    live.tag += siphash(store_.identity().key, group.name + " " + std::exchange(group.flag, "")).low;
  };
  live.text = rewriteActive(saved, [&](std::string_view name, std::string& out) {
    const auto at = std::ranges::lower_bound(groups, name, {},
                                             [](const Definition& group) { return std::string_view(group.name); });
    if (at != groups.end() && at->name == name) writeOnce(*at, out);
  });
  for (Definition& group : groups) writeOnce(group, live.text);
  return live;
}

}  // namespace tidings
