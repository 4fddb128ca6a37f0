// Lists of groups and of a group's articles, a page at a time; and edits to active by the same choice of groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/grant.h"
#include "query/lookup.h"

namespace tidings {

// Empty parts choose everything.
struct GroupChoice {
  std::string search;    // part of the name, in any case
  std::string patterns;  // as in sys
  std::string flag;      // its first character
  bool withArticles = false;
};

struct GroupPage {
  uint64_t total = 0;
  std::vector<std::pair<std::string, GroupStatus>> groups;  // by name
};

// An alias would give away the name of a group that is hidden, so it is then shown as taking no posts.
std::string_view flagShown(std::string_view flag, const Grant& grant);

GroupPage listGroups(Store& store, const GroupChoice& choice, size_t offset, size_t limit,
                     const Grant& grant = kEveryGroup);

// What a newsgroups file says of each group of a page; empty if nothing.
std::vector<std::string_view> descriptionsOf(const GroupPage& page, std::string_view newsgroups);

struct ActiveEdit {
  std::vector<std::string> names;     // those that are not active are added
  std::optional<GroupChoice> chosen;  // in place of names
  std::vector<std::string> except;    // left out of those
  std::string flag;                   // empty to remove them
};

// `text` is active with today's marks. Only the lines of those groups change.
std::string editActive(Store& store, std::string_view text, const ActiveEdit& edit);

struct Overview {
  uint64_t number = 0;
  std::string id;
  std::string subject;
  std::string from;
  int64_t dateMs = 0;
  uint32_t size = 0;
};

// The latest articles with numbers below `before`, highest first. Nothing unless the group is active.
std::optional<std::vector<Overview>> listArticles(Store& store, std::string_view group, uint64_t before, size_t limit,
                                                  const Grant& grant = kEveryGroup);

}  // namespace tidings
