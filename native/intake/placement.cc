#include "intake/placement.h"

#include <algorithm>

#include "policy/active.h"
#include "policy/explain.h"

namespace tidings {
namespace {

// A neighbour may send to a private hierarchy that its entry in sys names, or its own list of groups.
bool isClosedToSender(const Sys& sys, const Origin& origin, std::string_view group) {
  return sys.closed.closedTo(origin.groups, group) && std::ranges::none_of(sys.entries, [&](const SysEntry& entry) {
           return equalsIgnoringCase(entry.name, origin.peer) && !sys.closed.closedTo(entry.patterns, group);
         });
}

}  // namespace

void Placement::listGroups(const ReadView& view, const Candidate& candidate) {
  homes_.clear();
  toCreate_.clear();
  states_.clear();
  moderated_ = {};
  junkable_ = junked_ = false;
  if (rehearsal_ != nullptr) rehearsal_->meetGroups(view, candidate);
  const bool saved = rehearsal_ == nullptr ? view.activeRevision() != 0 : rehearsal_->activeSaved(view);
  const bool mayCreate =
      origin_.admin && !candidate.headers.has(Field::control) &&
      (unknownGroups_ == UnknownGroups::create || (unknownGroups_ == UnknownGroups::automatic && !saved));
  Router& router = routerIn(view);
  router.begin();
  for (const std::string_view name : candidate.headers.groups()) listGroup(groupsIn(view), router, name, mayCreate);
}

void Placement::listGroup(const Groups& groups, Router& router, std::string_view name, bool mayCreate) {
  const auto listed = groups.findActive(name);
  states_ += listed ? GroupState::kOrdinary : GroupState::kUnknown;
  if (!listed) {
    if (!router.listUnknown(name)) return;
    junkable_ = true;
    if (!mayCreate || !isOrdinaryGroupName(name)) return;
    toCreate_.push_back(name);
    states_.back() = GroupState::kOrdinary;
    return;
  }
  router.list(*listed);
  const auto home = groups.resolve(*listed);
  if (!home) {
    junkable_ |= router.wanted(*listed);
    return;
  }
  if (groups[*home].flag[0] == 'm') moderated_ = name;
  if (groups[*listed].flag[0] == 'm') states_.back() = GroupState::kModerated;
  if (groups[*listed].flag[0] == 'x') states_.back() = GroupState::kExcluded;
  // As in INN's incoming.conf, such a group gives the article neither a home nor a feed.
  if (isWildmat(origin_.groups) && !ngmatch(origin_.groups, {&name, 1}).yes) {
    states_.back() = GroupState::kExcluded;
    return;
  }
  if (groups[*home].flag[0] == 'j') junkable_ = true;
  addHome(groups, home);
}

void Placement::addHome(const Groups& groups, std::optional<uint32_t> id) {
  if (id) id = groups.resolve(*id);
  if (!id) return;
  const Group& group = groups[*id];
  if (group.flag[0] != 'x' && group.flag[0] != 'j' && group.high < kHighestNumber) homes_.push_back(*id);
}

bool Placement::isApproved(Candidate& candidate) const {
  if (!moderated() || candidate.headers.has(Field::approved)) return true;
  return candidate.reject(Verdict::unapproved, std::string(moderated_) + " is moderated");
}

bool Placement::isWanted(const ReadView& view, Candidate& candidate) const {
  const auto& names = candidate.headers.groups();
  if (!origin_.groups.empty()) {
    const Match match = ngmatch(origin_.groups, names);
    if (!match.yes) {
      return candidate.reject(Verdict::unwanted,
                              "among the groups that " + origin_.peer + " may send, " + describe(match, names));
    }
  }
  const Sys& sys = rehearsal_ == nullptr ? policy_.sys(view) : rehearsal_->sys();
  if (!origin_.peer.empty() && !sys.closed.empty()) {
    for (const std::string_view name : names) {
      if (isClosedToSender(sys, origin_, name))
        return candidate.reject(Verdict::unwanted,
                                origin_.peer + " has not been given " + std::string(name) + " by name");
    }
  }
  if (sys.own.asInInn()) {
    const Routing routing = routingOf(view, candidate, 0);
    ArticleFacts facts(routing);
    if (const std::string refusal = refusalByInnMe(sys.own, facts); !refusal.empty())
      return candidate.reject(Verdict::unwanted, "on the ME line of sys, " + refusal);
  }
  if (routerIn(view).wanted()) return true;
  return candidate.reject(Verdict::unwanted,
                          "on the ME line of sys, " + describe(ngmatch(sys.own.patterns, names), names));
}

Routing Placement::routingOf(const ReadView& view, const Candidate& candidate, size_t storedBytes) const {
  const Headers& headers = candidate.headers;
  Routing routing{headers[Field::path], headers[Field::distribution], origin_.peer,   moderated(),
                  storedBytes,          headers.groups().size(),      candidate.bytes};
  if (states_.find_first_not_of(routing.usualState()) != std::string::npos) routing.states = states_;
  if ((junked_ || headers.has(Field::control)) && !homes_.empty()) routing.catchAll = groupsIn(view).name(homes_[0]);
  return routing;
}

bool Placement::findHomes(Transaction& transaction, Candidate& candidate) {
  const Groups& groups = groupsIn(transaction);
  if (candidate.headers.has(Field::control)) {
    const auto ofVerb = groups.findActive(candidate.controlGroup());
    homes_.clear();
    addHome(groups, ofVerb ? ofVerb : groups.findActive("control"));
    return !homes_.empty() || candidate.reject(Verdict::unwanted, "active excludes its control group");
  }
  if (!toCreate_.empty()) createGroups(transaction);
  if (!homes_.empty()) return true;
  if (!junkable_) {
    return candidate.reject(Verdict::unwanted,
                            "active has nowhere to file it: " + quoted(candidate.headers[Field::newsgroups]) +
                                " names no wanted group that is not excluded");
  }
  junked_ = true;
  addHome(groups, groups.findActive("junk"));
  return !homes_.empty() ||
         candidate.reject(Verdict::unwanted, "active has none of its groups to file it in, and excludes junk");
}

bool Placement::findOldHomes(Transaction& transaction, Candidate& candidate) {
  const Groups& groups = groupsIn(transaction);
  homes_.clear();
  toCreate_.clear();
  for (const NamedLink& link : candidate.oldLinks) {
    const auto id = groups.findActive(link.group);
    if (!id) toCreate_.push_back(link.group);
    if (id && groups[*id].flag != "x" && groups[*id].high < kHighestNumber) homes_.push_back(*id);
  }
  createGroups(transaction);
  return !homes_.empty() || candidate.reject(Verdict::unwanted, "active excludes its groups");
}

void Placement::createGroups(Transaction& transaction) {
  const Groups& groups = groupsIn(transaction);
  for (const std::string_view name : std::exchange(toCreate_, {})) {
    const size_t count = rehearsal_ == nullptr ? groups.activeCount() : rehearsal_->activeCount(transaction);
    if (groups.findActive(name) || count >= settings_.limits.groups) continue;
    addHome(groups,
            rehearsal_ != nullptr ? rehearsal_->addGroup(name) : addGroup(transaction, name, settings_.clock() / 1000));
  }
}

std::span<const uint32_t> Placement::sortedHomes(const Groups& groups) {
  std::ranges::sort(homes_, {}, [&groups](uint32_t id) { return groups.name(id); });
  homes_.erase(std::ranges::unique(homes_).begin(), homes_.end());
  return homes_;
}

}  // namespace tidings
