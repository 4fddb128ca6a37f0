#include "intake/rehearsal.h"

#include <numeric>

#include "policy/active.h"

namespace tidings {

Rehearsal::Rehearsal(Store& store, const Policy& policy) {
  store.read([&](const ReadView& view) {
    sys_ = policy.sys(view);
    explist_ = policy.explist(view);
  });
}

void Rehearsal::trySys(std::string_view text, std::string_view siteName, const Limits& limits) {
  Diagnostics diagnostics(text);
  Sys sys = parseSys(text, siteName, limits, diagnostics);
  requireSound(diagnostics, "sys");
  sys.closed = sys_.closed;
  sys_ = std::move(sys);
  router_.reset();
}

void Rehearsal::tryActive(Store& store, std::string_view text, const Limits& limits) {
  Diagnostics diagnostics(text);
  const Active active = parseActive(text, limits, diagnostics);
  requireSound(diagnostics, "active");
  for (const ActiveGroup& group : active.groups) {
    store.readAhead([&](const ReadView& view) { meet(view.groups(), group.name); });
    define(group.name, group.flag, group.high);
  }
  activeTried_ = true;
}

void Rehearsal::tryExplist(std::string_view text) { explist_ = requireExplist(text); }

void Rehearsal::meetGroups(const ReadView& view, const Candidate& candidate) {
  for (const std::string_view name : candidate.headers.groups()) meet(view.groups(), name);
  for (const NamedLink& link : candidate.oldLinks) meet(view.groups(), link.group);
  meet(view.groups(), "junk");
  if (!candidate.headers.has(Field::control)) return;
  meet(view.groups(), "control");
  meet(view.groups(), candidate.controlGroup());
}

// With the groups that it is an alias of.
void Rehearsal::meet(const Groups& stored, std::string_view name) {
  while (!groups_.idOf(name)) {
    const auto storedId = stored.idOf(name);
    if (!storedId) return;
    const Group& group = stored[*storedId];
    const uint32_t id = groups_.size();
    groups_.define({id, std::string(name), group.flag, group.high});
    groups_[id].highestGone = group.highestGone;
    if (group.flag.starts_with('=')) name = std::string_view(group.flag).substr(1);
  }
}

uint32_t Rehearsal::define(std::string_view name, std::string_view flag, uint64_t high) {
  if (!groups_.findActive(name)) ++added_;
  const uint32_t id = groups_.idOf(name).value_or(groups_.size());
  groups_.define({id, std::string(name), std::string(flag), high});
  return id;
}

bool Rehearsal::isTaken(const ReadView& view, uint32_t group, uint64_t number) const {
  const auto storedId = view.groups().idOf(groups_.name(group));
  return groups_[group].articles.find(number) || (storedId && view.groups()[*storedId].articles.find(number));
}

Router& Rehearsal::router() {
  if (!router_) {
    std::vector<uint32_t> ofEntry(sys_.entries.size());
    std::iota(ofEntry.begin(), ofEntry.end(), 0U);
    router_ = std::make_unique<Router>(sys_, ofEntry);
  }
  while (router_->groupCount() < groups_.size()) router_->addGroup(groups_.name(router_->groupCount()));
  return *router_;
}

bool Rehearsal::hasFiled(const Hash128& id) const {
  const auto known = ids_.find(id.low);
  return known != ids_.end() && known->second == kFiled;
}

int64_t Rehearsal::remembered(const Hash128& id) const {
  const auto known = ids_.find(id.low);
  return known == ids_.end() || known->second == kFiled ? 0 : known->second;
}

void Rehearsal::file(const Hash128& id, std::span<const Link> links) {
  ids_[id.low] = kFiled;
  for (const Link& link : links) {
    Group& group = groups_[link.group()];
    group.high = std::max(group.high, link.number());
    group.articles.add(link.number(), ids_.size());
  }
}

}  // namespace tidings
