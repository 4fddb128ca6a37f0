// What a newgroup, rmgroup or checkgroups message would change in active and newsgroups.
#pragma once

#include "policy/active.h"

namespace tidings {

struct GroupRequest {
  struct Group {
    std::string name;
    bool moderated = false;
    std::string description;
  };

  bool remove = false;
  std::vector<Group> groups;
  std::string scope;  // patterns as in a control rule; a group within it that is not listed is removed
};

// A group's lines in each file, as replaceGroupLines takes them; empty where nothing changes.
struct GroupChange {
  std::string name;
  std::string active;
  std::string newsgroups;
};

// Reads the files once for many requests, since control messages come in floods.
class GroupLists {
 public:
  // `accepted` is the patterns of the ME entry in sys.
  GroupLists(std::string active, std::string newsgroups, Patterns accepted);
  GroupLists(const GroupLists&) = delete;
  GroupLists& operator=(const GroupLists&) = delete;

  // A group that the operator has excluded, junked or renamed is left alone, and one that ME refuses is not made.
  [[nodiscard]] std::vector<GroupChange> changesFor(const GroupRequest& request) const;

 private:
  [[nodiscard]] GroupChange listing(const GroupRequest::Group& listed) const;

  std::string activeText_;
  std::string newsgroupsText_;
  Patterns accepted_;
  Active active_;
  NameMap described_;
  std::vector<std::string_view> descriptions_;  // by number in described_
};

// Whether a control message may make or remove a group of that name.
inline bool isControllableName(std::string_view name) { return name.size() <= 200 && isOrdinaryGroupName(name); }

}  // namespace tidings
