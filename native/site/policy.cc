#include "site/policy.h"

#include <algorithm>

#include "policy/active.h"
#include "policy/moderators.h"

namespace tidings {

Policy::Policy(Store& store, const Settings& settings) : store_(store), settings_(settings) {
  store_.writeAhead([](Transaction& transaction) {
    for (const char* name : {"control", "junk"}) {
      if (!transaction.groups().findActive(name)) addGroup(transaction, name, 0);
    }
  });
}

Review Policy::reviewNewsgroups(std::string_view text) {
  Diagnostics diagnostics(text);
  Review review;
  review.described = checkNewsgroups(text, diagnostics);
  review.errors = std::move(diagnostics.errors);
  review.warnings = std::move(diagnostics.warnings);
  return review;
}

PrivateHierarchies Policy::privateHierarchies() const {
  return store_.readAhead([this](const ReadView& view) { return sys(view).closed; });
}

std::vector<std::string> Policy::moderatedGroups() {
  std::vector<std::string> names = store_.read([](const ReadView& view) {
    std::vector<std::string> found;
    for (uint32_t id = 0; id < view.groups().size(); ++id) {
      if (view.groups()[id].flag == "m") found.emplace_back(view.groups().name(id));
    }
    return found;
  });
  std::ranges::sort(names);
  return names;
}

Review Policy::reviewModerators(std::string_view text) {
  Diagnostics diagnostics(text);
  const Moderators moderators(text, privateHierarchies(), diagnostics);
  Review review;
  for (const std::string& group : moderatedGroups()) {
    const std::string address = moderators.of(group).address;
    if (address.empty()) {
      review.withoutModerator.add(group);
    } else {
      (address == kLocalModerators ? review.local : review.mailed).add(group);
    }
  }
  review.errors = std::move(diagnostics.errors);
  review.warnings = std::move(diagnostics.warnings);
  return review;
}

Outline Policy::outline(PolicyFile file, std::string_view text) const {
  Diagnostics diagnostics(text);
  std::vector<Typed> entries;
  if (file == PolicyFile::sys) entries = parseSys(text, settings_.live().site, settings_.limits, diagnostics).typed;
  if (file == PolicyFile::explist) entries = parseExplist(text, diagnostics).typed;
  if (file == PolicyFile::active) parseActive(text, settings_.limits, diagnostics);
  if (file == PolicyFile::newsgroups) checkNewsgroups(text, diagnostics);
  if (file == PolicyFile::moderators) entries = Moderators(text, privateHierarchies(), diagnostics).typed();
  return {std::move(diagnostics.errors), std::move(diagnostics.warnings), std::move(entries)};
}

void Policy::sortAsInSys(const ReadView& /*view*/, std::vector<uint32_t>& sites) const {
  std::ranges::sort(sites, {}, [&order = routes_.siteOrder](uint32_t id) {
    return std::pair(id < order.size() ? order[id] : UINT32_MAX, id);
  });
}

uint32_t addGroup(Transaction& transaction, std::string_view name, int64_t created) {
  const Groups& groups = transaction.groups();
  const uint32_t id = groups.idOf(name).value_or(groups.size());
  transaction.defineGroups({groups.revision, {{id, std::string(name), "y", 0, created}}});
  return id;
}

std::vector<bool> groupsMatching(Store& store, std::string_view list) {
  const Patterns patterns = requirePatterns(list);
  const Definitions groups = store.read([](const ReadView& view) { return view.groups().definitions(); });
  std::vector<bool> matching;
  for (const Definition& group : groups.changes) {
    const std::array<std::string_view, 1> name = {group.name};
    matching.push_back(ngmatch(patterns, name).yes);
  }
  return matching;
}

std::string linesMatching(std::string_view list, std::string_view patterns) {
  Diagnostics diagnostics(list);
  checkIsText(list, diagnostics);
  requireSound(diagnostics, "the list");
  return filterGroups(list, requirePatterns(patterns));
}

void requireSound(const Diagnostics& diagnostics, const std::string& file) {
  if (diagnostics.errors.empty()) return;
  const Diagnostic& first = diagnostics.errors.front();
  throw BadRequest(file + ", line " + std::to_string(first.line) + ": " + first.message);
}

}  // namespace tidings
