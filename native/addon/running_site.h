// An open site with the parts that work on it: what JavaScript's Site holds. It only puts them together.
#pragma once

#include "expire/expire.h"
#include "intake/intake.h"
#include "query/lookup.h"
#include "query/overview_follower.h"
#include "site/site.h"
#include "store/compactor.h"
#include "tree/spool_tree.h"

namespace tidings {

struct RunningSite : Site, std::enable_shared_from_this<RunningSite> {
  struct Status : SiteStatus {
    std::optional<uint64_t> treeBehind;  // articles that the spool tree has yet to reach, if there is one
  };

  RunningSite(FileSystem& disk, const SiteOptions& options)
      : Site(disk, options),
        tree(settings.spoolTree.empty() ? nullptr : std::make_unique<SpoolTree>(store, disk, settings.spoolTree)),
        expirer(disk, store, settings, policy, [this] {
          if (tree) tree->awaitPruned();
        }) {}

  Status status() {
    const TreeStatus ofTree = tree ? tree->status() : TreeStatus{};
    Status all{describeSite(store), std::nullopt};
    all.lastRun = std::max(all.lastRun, events.refusals.lastRunAtStart());
    if (tree) all.treeBehind = all.nextSequence - std::min(ofTree.nextSequence, all.nextSequence);
    if (!ofTree.error.empty()) all.problems.push_back("the spool tree is behind: " + ofTree.error);
    return all;
  }

  // Ends any expire or compression at its next step, and closes the store.
  void close() {
    if (tree) tree->stop();
    overviewFollower.stop();
    compactor.stop();
    expirer.stop();
    store.close();
    try {
      if (tree) tree->saveMark();
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): the next start goes on from the mark before
    }
  }

  OverviewCache overviews{settings.overviewCacheBytes};
  OverviewFollower overviewFollower{store, overviews};
  Intake intake{store, settings, policy, events};
  std::unique_ptr<SpoolTree> tree;  // null if there is none
  Expirer expirer;
  Compactor compactor{store};
};

class Json;
void writeSegments(Json& json, const SegmentFiles& segments);

}  // namespace tidings
