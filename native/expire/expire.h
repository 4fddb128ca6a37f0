// Expire: scan history, archive, mark what goes, and give the space back. The site works throughout.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/policy.h"
#include "system/stopwatch.h"

namespace tidings {

struct ExpireRequest {
  bool dryRun = false;
  std::optional<int64_t> nowMs;
  bool unattended = false;  // nobody asked for this run, so removed groups have their grace, and a clock that leapt
                            // ahead is not believed

  // For a dry run, in place of what is in force.
  std::optional<std::string> explist;
  std::vector<Definition> groupChanges;
  std::optional<Budget> budget;
  std::optional<int64_t> holdMs;
  std::optional<int64_t> graceMs;
};

// Removed groups whose articles still wait for them to be put back.
struct WaitingGroups {
  struct Group {
    std::string name;
    uint64_t articles = 0;
    int64_t untilMs = 0;
  };

  uint64_t count = 0;
  std::vector<Group> first;  // those whose grace ends soonest
};

// What goes from a group, or under a line. An article's bytes count for the last of its links to go.
struct Loss {
  uint64_t links = 0;
  uint64_t archived = 0;
  uint64_t articles = 0;
  uint64_t bytes = 0;
  uint64_t freedBytes = 0;  // the same, less those held for feeds
};

struct ExpireReport {
  struct OfGroup {
    std::string name;
    size_t line = 0;  // 0 if none fits, or the group was removed from active
    Loss loss;
    int64_t graceEndsMs = 0;  // of a removed group that unattended runs would still leave alone
  };
  struct OfLine {
    size_t line = 0;
    std::string text;
    uint64_t groups = 0;
    Loss loss;
  };

  int64_t asOfMs = 0;
  uint64_t scanned = 0;
  uint64_t kept = 0;
  uint64_t keptLinks = 0;
  uint64_t expired = 0;  // left their last group
  uint64_t expiredLinks = 0;
  uint64_t evicted = 0;  // went before their time, to make room
  uint64_t archived = 0;
  uint64_t archivedBytes = 0;
  bool archiveSharesDisk = false;  // so those bytes came out of the store's own volume
  uint64_t notArchived = 0;        // links that stay because their copy failed
  Amount held;
  uint64_t dropped = 0;         // went while a feed still had them queued
  uint64_t droppedEntries = 0;  // the same, once for each such feed
  uint64_t forgotten = 0;
  uint64_t freedBytes = 0;      // of articles
  uint64_t reclaimedBytes = 0;  // by which the log has shrunk
  std::vector<OfGroup> groups;  // those that lose something
  std::vector<OfLine> lines;
  std::vector<std::string> errors;  // the first few
  std::string failure;              // why the run stopped early; what it had done stays done
};

// Where the run that is under way has got to.
struct ExpireProgress {
  Stage stage = Stage::scan;
  uint64_t done = 0;
  uint64_t total = 0;
};

// An article that a run finds in no group, or takes out of its last.
struct Departure {
  uint64_t sequence = 0;
  bool leftGroups = false;  // just now
  bool held = false;        // or else its bytes go
  uint64_t droppedEntries = 0;
};
using OnDeparture = std::function<void(const Departure&)>;

class Scan;

// Thread-safe.
class Expirer {
 public:
  // `awaitFollowers` returns once whatever is made from the log has let go of the articles that have gone.
  Expirer(FileSystem& disk, Store& store, const Settings& settings, const Policy& policy,
          std::function<void()> awaitFollowers)
      : disk_(disk), store_(store), settings_(settings), policy_(policy), awaitFollowers_(std::move(awaitFollowers)) {}

  // Real runs take turns. Throws BadRequest if a proposed explist has errors.
  ExpireReport run(const ExpireRequest& request, Stopwatch& watch, const OnDeparture& onDeparture = nullptr);
  ExpireProgress progress();

  // What a run would take with the proposal in force, and would not take without it. Eviction counts too, by the
  // budget in force unless the proposal has one. Throws TryLater if a dry run fails.
  Losses lossesFrom(ExpireRequest proposal);
  WaitingGroups waitingGroups(size_t limit);

  // Takes an article out of its groups and feeds at once, and has the next run erase its bytes.
  // Returns false if the ID is not known.
  bool remove(std::string_view id, bool forget);

  // Ends every run at its next step, and returns once no real one is under way.
  void stop();

 private:
  void runDry(Scan& scan, const ExpireRequest& request);
  void runForReal(Scan& scan, ExpireReport& report, Stopwatch& watch);
  void checkNotStopped() const;
  void advance(const ExpireProgress& progress);

  FileSystem& disk_;
  Store& store_;
  const Settings& settings_;
  const Policy& policy_;
  const std::function<void()> awaitFollowers_;
  std::mutex running_;
  std::atomic<bool> stopped_ = false;
  std::mutex reporting_;
  ExpireProgress progress_;
};

}  // namespace tidings
