// Which groups an article is filed in, by its Newsgroups header, active and the ME line of sys.
#pragma once

#include <vector>

#include "intake/candidate.h"
#include "intake/rehearsal.h"
#include "site/policy.h"

namespace tidings {

// Serves one source, an article at a time. A call that returns false has given the candidate its verdict.
class Placement {
 public:
  Placement(const Settings& settings, const Policy& policy, const Origin& origin, UnknownGroups unknownGroups)
      : settings_(settings),
        policy_(policy),
        origin_(origin),
        rehearsal_(origin.rehearsal),
        unknownGroups_(unknownGroups) {}

  // The store's, or in a dry run the rehearsal's. The ids that this class gives are of these.
  [[nodiscard]] const Groups& groupsIn(const ReadView& view) const {
    return rehearsal_ == nullptr ? view.groups() : rehearsal_->groups();
  }

  // First, for each article. It also tells the router the groups.
  void listGroups(const ReadView& view, const Candidate& candidate);
  bool isApproved(Candidate& candidate) const;
  bool isWanted(const ReadView& view, Candidate& candidate) const;
  // These two create the groups that may be made.
  bool findHomes(Transaction& transaction, Candidate& candidate);
  // For an import that keeps numbers. The old site has judged the article, so only an excluded group is left out.
  bool findOldHomes(Transaction& transaction, Candidate& candidate);

  // The groups to file in, each once, by name.
  std::span<const uint32_t> sortedHomes(const Groups& groups);
  // Those that must be made first.
  [[nodiscard]] std::span<const std::string_view> toCreate() const { return toCreate_; }
  [[nodiscard]] bool moderated() const { return !moderated_.empty(); }
  // For an article that has its homes, or else without the group that it is filed in.
  [[nodiscard]] Routing routingOf(const ReadView& view, const Candidate& candidate, size_t storedBytes) const;
  [[nodiscard]] bool junked() const { return junked_; }

 private:
  [[nodiscard]] Router& routerIn(const ReadView& view) const {
    return rehearsal_ == nullptr ? policy_.router(view) : rehearsal_->router();
  }
  void listGroup(const Groups& groups, Router& router, std::string_view name, bool mayCreate);
  void createGroups(Transaction& transaction);
  void addHome(const Groups& groups, std::optional<uint32_t> id);

  const Settings& settings_;
  const Policy& policy_;
  const Origin& origin_;
  Rehearsal* const rehearsal_;
  const UnknownGroups unknownGroups_;
  std::vector<uint32_t> homes_;
  std::vector<std::string_view> toCreate_;
  std::string_view moderated_;  // one of the listed groups that is
  std::string states_;          // of each listed group
  bool junkable_ = false;       // it goes to junk if it has no home
  bool junked_ = false;
};

}  // namespace tidings
