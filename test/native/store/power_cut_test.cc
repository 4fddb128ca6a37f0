// Runs a site's life from its first start, stops the disk at each step in turn, and checks every promise made before
// that.
#include <gtest/gtest.h>

#include <set>

#include "support/scratch_site.h"
#include "transfer/export.h"

namespace tidings {
namespace {

using Loss = SimulatedDisk::Loss;

constexpr uint64_t kUploads = 6;
constexpr uint64_t kEach = 5;

std::string numbered(uint64_t number) {
  return article(number, number % 3 == 0 ? "a.one,a.two" : "a.one", "", std::string(number * 137 % 1500, 'x'));
}

// What the site has told its users.
struct Promises {
  std::map<uint64_t, std::string> links;  // of each acknowledged article
  std::set<uint64_t> mayHaveLeft;         // the feed
  std::set<uint64_t> hasLeft;
};

void uploadAndNote(ScratchSite& site, uint64_t first, Promises& promises) {
  std::vector<std::string> articles;
  for (uint64_t number = first; number < first + kEach; ++number) articles.push_back(numbered(number));
  const std::vector<std::string> lines = site.upload(batchOf(articles));
  for (uint64_t i = 0; i < kEach; ++i) {
    // A duplicate is a promise too, of whatever the first copy was given.
    const std::string line = lines[i] == "duplicate" ? site.fetch(first + i) : lines[i];
    const size_t start = line.find("a.one");
    promises.links[first + i] = line.substr(start, line.find(lines[i] == "duplicate" ? "\n" : " >") - start);
  }
}

void pullAndNote(ScratchSite& site, Promises& promises) {
  const auto [batch, cursor] = site.pull("north", 3000);
  for (const auto& [number, links] : promises.links) {
    if (mentions(batch, idOf(number))) promises.mayHaveLeft.insert(number);
  }
  acknowledge(site.store(), "north", cursor);
  for (const auto& [number, links] : promises.links) {
    if (mentions(batch, idOf(number))) promises.hasLeft.insert(number);
  }
}

// Returns false if the disk stopped it.
bool live(ScratchSite& site, Promises& promises) {
  site.options.store.segmentBytes = 8192;
  try {
    site.setSys("north:all/all");
    for (uint64_t round = 0; round < kUploads; ++round) {
      uploadAndNote(site, (round * kEach) + 1, promises);
      if (round % 2 == 1) pullAndNote(site, promises);
      if (round == 2) site.store().checkpoint();
      if (round == 4) site.closeCleanly();
    }
    return true;
  } catch (const TryLater&) {
    return false;
  }
}

// Empty if every promise was kept.
std::string brokenPromise(ScratchSite& site, const Promises& promises) {
  try {
    const std::string queue = site.pull("north").first;
    for (const auto& [number, links] : promises.links) {
      if (site.fetch(number) != stored(numbered(number), links)) return idOf(number) + " is not as it was stored";
      if (fetchArticle(site.store(), "a.one", std::stoul(links.substr(6))).bytes != site.fetch(number))
        return links + " has moved";
      if (!promises.mayHaveLeft.contains(number) && !mentions(queue, site.fetch(number)))
        return idOf(number) + " left its feed";
      if (promises.hasLeft.contains(number) && mentions(queue, idOf(number)))
        return idOf(number) + " came back to its feed";
    }
    for (uint64_t number = 1; number <= kUploads * kEach; ++number) {
      const std::string bytes = site.fetch(number);
      if (bytes != "unknown" && !bytes.ends_with(numbered(number).substr(6))) return idOf(number) + " is not whole";
    }
    const std::vector<std::string> problems = site.running().status().problems;
    return problems.empty() ? "" : problems[0];
  } catch (const std::exception& error) {
    return error.what();
  }
}

// Returns the first broken promise.
std::string cutAtEveryStep(Loss loss, const std::function<bool(const std::string&)>& ignoredSyncs = nullptr) {
  for (unsigned step = 1;; ++step) {
    ScratchSite site;
    Promises promises;
    site.disk.ignoreSyncs(ignoredSyncs);
    site.disk.cutPowerAt(step);
    const bool finished = live(site, promises);
    site.crash(loss, step);
    if (const std::string broken = brokenPromise(site, promises); !broken.empty()) {
      return "cut at step " + std::to_string(step) + ": " + broken;
    }
    if (finished) return step > 60 ? "" : "the workload has too few steps to prove anything";
  }
}

TEST(PowerCut, LosesNothingAcknowledgedWhenAllThatIsUnsyncedIsThrownAway) {
  EXPECT_EQ(cutAtEveryStep(Loss::everything), "");
}

TEST(PowerCut, LosesNothingAcknowledgedWhenWhatIsUnsyncedIsTorn) { EXPECT_EQ(cutAtEveryStep(Loss::atRandom), ""); }

TEST(PowerCut, LosesNoFolderOfAFirstStart) {
  for (unsigned schedule = 0; schedule < 16 * 20; ++schedule) {
    ScratchSite site;
    Promises promises;
    site.disk.cutPowerAt(1 + (schedule % 16));
    live(site, promises);
    site.crash(Loss::atRandom, schedule);
    ASSERT_EQ(brokenPromise(site, promises), "") << schedule;
    ASSERT_TRUE(live(site, promises)) << schedule;
  }
}

TEST(PowerCut, TheTestFailsWithAnyKindOfSyncTakenOut) {
  const std::vector<std::function<bool(const std::string&)>> kinds = {
      [](const std::string& path) { return path.ends_with(".log"); },
      [](const std::string& path) { return path == "/store/log"; },
      [](const std::string& path) { return path.starts_with("/store/history/"); },
      [](const std::string& path) { return path == "/store/history"; },
      [](const std::string& path) { return path == "/store/checkpoint.new"; },
      [](const std::string& path) { return path == "/store/identity.new"; },
      [](const std::string& path) { return path == "/store"; },
      [](const std::string& path) { return path == "/store/.."; },
  };
  for (size_t i = 0; i < kinds.size(); ++i) {
    EXPECT_TRUE(cutAtEveryStep(Loss::everything, kinds[i]).starts_with("cut at step")) << i;
  }
}

TEST(FailedCall, MeansTryLaterAndLosesNothingEvenIfThePowerThenGoes) {
  for (unsigned step = 1;; ++step) {
    ScratchSite site;
    Promises promises;
    site.disk.failOnceAt(step);
    live(site, promises);
    if (site.disk.steps() < step) break;
    site.crash(Loss::nothing);
    site.setSys("north:all/all");
    for (uint64_t round = 0; round < kUploads; ++round) uploadAndNote(site, (round * kEach) + 1, promises);
    site.crash(Loss::everything);
    ASSERT_EQ(brokenPromise(site, promises), "") << "failure at step " << step;
  }
}

// With no policy saved, no checkpoint makes up for what the first start left undone.
TEST(FailedCall, InAFirstStartIsMadeGoodByTheNext) {
  for (unsigned step = 1; step < 20; ++step) {
    ScratchSite site;
    site.disk.failOnceAt(step);
    try {
      site.running();
    } catch (const TryLater& error) {
      EXPECT_TRUE(mentions(error.what(), "simulated"));
    }
    site.crash(Loss::nothing);
    site.offer(article(1));
    site.crash(Loss::everything);
    ASSERT_EQ(site.fetch(1), stored(article(1), "misc.test:1")) << step;
  }
}

TEST(PowerCut, LosesNothingOfATreeThatWasExported) {
  ScratchSite site;
  site.offer(article(1));
  Exporter(site.store(), {"all"}).writeTree(site.disk, "/out");
  site.crash(Loss::everything);
  EXPECT_EQ(site.disk.filesUnder("/out")["misc/test/1"], site.fetch(1));
}

}  // namespace
}  // namespace tidings
