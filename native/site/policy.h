// The policy in force, and changing it: a file is checked, its effect is told, and it comes into force between two
// articles. Each file has a source file beside this one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/router.h"
#include "site/settings.h"
#include "store/store.h"

namespace tidings {

// A count of names, with the first few.
struct Sample {
  uint64_t count = 0;
  std::vector<std::string> names;

  void add(std::string_view name) {
    if (++count <= 20) names.emplace_back(name);
  }
};

struct SiteEffect {
  std::string site;
  std::string_view change;  // added, removed, renamed or changed
  Sample gains;             // of active groups
  Sample losses;
  uint64_t articlesGained = 0;  // of those that were tried
  uint64_t articlesLost = 0;
  bool termsChanged = false;  // its distributions or its flags
};

// What a change deletes.
struct Losses {
  uint64_t articles = 0;
  uint64_t queueEntries = 0;  // one for each feed that still had such an article queued
};

struct Review {
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;
  std::vector<SiteEffect> sites;  // of sys, from here on
  Sample newlyAccepted;           // active groups, by ME
  Sample newlyRefused;
  uint64_t articlesTried = 0;
  Sample added;  // of active, from here on
  Sample removed;
  Sample changed;
  std::vector<Definition> groupChanges;  // those that active would make to groups that it has now
  Losses loses;                          // left for the caller, who has the Expirer
  size_t described = 0;                  // of newsgroups
  Sample mailed;                         // of moderators, from here on: the moderated groups, by where their posts go
  Sample local;
  Sample withoutModerator;
};

enum class PolicyFile : uint8_t { sys, active, explist, newsgroups, moderators };

struct Outline {
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;
  std::vector<Typed> entries;  // of sys, explist and moderators
};

struct LiveActive {
  std::string text;
  uint64_t tag = 0;  // changes with the names and flags, but not with the marks
};

class Policy {
 public:
  // Adds the groups that must always exist.
  Policy(Store& store, const Settings& settings);

  // These change nothing.
  // `site` is the name that this site will have. Empty for the one that it has now.
  Review reviewSys(std::string_view text, std::string_view site = {});
  Review reviewActive(std::string_view text);
  Review reviewExplist(std::string_view text);
  static Review reviewNewsgroups(std::string_view text);
  Review reviewModerators(std::string_view text);
  [[nodiscard]] PrivateHierarchies privateHierarchies() const;
  // In byte order.
  std::vector<std::string> moderatedGroups();
  // Only reads the text, so it is quick enough to call as someone types.
  [[nodiscard]] Outline outline(PolicyFile file, std::string_view text) const;

  // These return once the change is durable, and throw BadRequest if the text has errors.
  void applySys(std::string_view text, uint32_t revision);
  // `basis` is the live active that `text` was made from, if any. A group that an upload has made since is kept.
  void applyActive(std::string_view text, uint32_t revision, std::string_view basis = {});
  // Like explist, they are not stored in the log.
  void applyPrivate(PrivateHierarchies closed);
  // Nothing of explist is stored in the log, so it is applied at every start.
  void applyExplist(std::string_view text);

  // The active file as last saved, with today's marks and with the groups that have been created since.
  LiveActive liveActive(std::string_view saved);

  // Policy changes in step with the store, so these take a view, and what they give is good as long as that is.
  [[nodiscard]] const Sys& sys(const ReadView& /*view*/) const { return *routes_.sys; }
  [[nodiscard]] const std::shared_ptr<const Explist>& explist(const ReadView& /*view*/) const { return explist_; }

  // It has a row for every group.
  [[nodiscard]] Router& router(const ReadView& view) const {
    Router& router = *routes_.router;
    while (router.groupCount() < view.groups().size()) router.addGroup(view.groups().name(router.groupCount()));
    return router;
  }

  // Sites that have left sys come last.
  void sortAsInSys(const ReadView& view, std::vector<uint32_t>& sites) const;

 private:
  // sys, compiled.
  struct Routes {
    std::shared_ptr<const Sys> sys = std::make_shared<Sys>();
    std::unique_ptr<Router> router = std::make_unique<Router>(*sys, std::vector<uint32_t>());
    std::vector<uint32_t> siteOrder;  // of each site id in sys
  };

  struct Snapshot;

  Snapshot snapshot();

  Store& store_;
  const Settings& settings_;
  std::mutex changing_;
  Routes routes_;
  std::shared_ptr<const Explist> explist_ = std::make_shared<Explist>();
};

// Adds a group to active with the flag y, or puts a removed one back. Returns its id.
uint32_t addGroup(Transaction& transaction, std::string_view name, int64_t created);

// By group id. Throws BadRequest if the patterns have an error.
std::vector<bool> groupsMatching(Store& store, std::string_view list);

// The lines of a list of groups whose names match. Throws BadRequest if it is not text, or the patterns have an error.
std::string linesMatching(std::string_view list, std::string_view patterns);

// Throws BadRequest if the text has errors.
std::shared_ptr<const Explist> requireExplist(std::string_view text);

// Throws the first error as BadRequest.
void requireSound(const Diagnostics& diagnostics, const std::string& file);

}  // namespace tidings
