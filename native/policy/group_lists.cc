#include "policy/group_lists.h"

namespace tidings {
namespace {

bool isFiledAsUsual(const ActiveGroup& group) { return group.flag == "y" || group.flag == "m" || group.flag == "n"; }

}  // namespace

GroupLists::GroupLists(std::string active, std::string newsgroups, Patterns accepted)
    : activeText_(std::move(active)), newsgroupsText_(std::move(newsgroups)), accepted_(std::move(accepted)) {
  Diagnostics ignored(activeText_);
  active_ = parseActive(activeText_, {.groups = SIZE_MAX}, ignored);
  for (const std::string_view name : groupNames(newsgroupsText_)) described_.add(name);
  descriptions_ = findDescriptions(newsgroupsText_, described_);
}

GroupChange GroupLists::listing(const GroupRequest::Group& listed) const {
  GroupChange change{listed.name, "", ""};
  const auto number = active_.names.find(listed.name);
  const ActiveGroup group = number ? active_.groups[*number] : ActiveGroup{.name = listed.name, .flag = ""};
  if (number ? !isFiledAsUsual(group) : !ngmatch(accepted_, {&group.name, 1}).yes) return change;
  const std::string flag = listed.moderated ? "m" : "y";
  if (group.flag != flag && group.flag != "n")
    change.active = listed.name + " " + std::string(group.marks) + " " + flag;
  const auto described = described_.find(listed.name);
  if (!listed.description.empty() && (!described || descriptions_[*described] != listed.description))
    change.newsgroups = listed.name + "\t" + listed.description;
  return change;
}

std::vector<GroupChange> GroupLists::changesFor(const GroupRequest& request) const {
  std::vector<GroupChange> changes;
  const auto remove = [&changes](const ActiveGroup& group) {
    const std::string name(group.name);
    if (isFiledAsUsual(group) && isControllableName(name)) changes.push_back({name, name, name});
  };
  NameMap listed;
  for (const GroupRequest::Group& group : request.groups) {
    listed.add(group.name);
    if (request.remove) {
      if (const auto number = active_.names.find(group.name)) remove(active_.groups[*number]);
    } else if (GroupChange change = listing(group); !change.active.empty() || !change.newsgroups.empty()) {
      changes.push_back(std::move(change));
    }
  }
  const Patterns scope = parseRulePatterns(request.scope);
  if (scope.empty()) return changes;
  for (const ActiveGroup& group : active_.groups) {
    if (ngmatch(scope, {&group.name, 1}).yes && !listed.find(group.name)) remove(group);
  }
  return changes;
}

}  // namespace tidings
