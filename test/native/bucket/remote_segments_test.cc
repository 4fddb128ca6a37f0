// Segments that are only in the bucket: leaving, coming back, and a bucket that fails.
#include <gtest/gtest.h>

#include "bucket/bucket_site.h"
#include "store/repair.h"

namespace tidings {
namespace {

std::string flawAfterLeavingCut(BucketSite& site) {
  try {
    site.bucket->down = true;
    const bool marked = identitySaysCompressed(site.disk, "/store");
    if (site.countRemote() > 0 && !marked) return "an earlier release would open it";
    if (site.disk.list("/store/log").size() != site.copy().segments().size()) return "a file was left behind";
    site.bucket->down = false;
    if (!site.changed().empty()) return idOf(site.changed()[0]) + " has changed";
    if (!site.running().status().problems.empty()) return site.running().status().problems[0];
    site.leaveAll();
    return site.changed().empty() ? site.firstFlaw() : "it cannot leave again";
  } catch (const std::exception& error) {
    return error.what();
  }
}

// The first segment leaves and comes back. The others leave plain, are compressed from there, and leave again.
std::string cutLeavingAtEveryStep(SimulatedDisk::Loss loss, bool once = false, const std::string& unsynced = "") {
  for (unsigned step = 1;; ++step) {
    BucketSite site(8192);
    site.fill(20, 700);
    const RemoteCopy first = site.put(1);
    writeDurably(site.disk, "/store/scratch/fetched", site.disk.contents(segmentPath(1)));
    site.disk.ignoreSyncs([&unsynced](const std::string& path) { return path == unsynced; });
    const uint64_t cut = site.disk.steps() + step;
    once ? site.disk.failOnceAt(cut) : site.disk.cutPowerAt(cut);
    try {
      site.leaveAll();
      if (!site.copy().takeBack(first, "/store/scratch/fetched")) return "it was not taken back";
      site.compact();
      site.leaveAll();
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): that is the cut
    }
    const bool uncut = site.disk.steps() < cut;
    site.crash(loss, step);
    const std::string flaw = flawAfterLeavingCut(site);
    if (!flaw.empty()) return "cut at step " + std::to_string(step) + ": " + flaw;
    if (uncut) return step > 50 ? "" : "the workload has too few steps to prove anything";
  }
}

TEST(PowerCutWhileSegmentsLeave, LosesNothingAndNeedsNoBucketToStart) {
  EXPECT_EQ(cutLeavingAtEveryStep(SimulatedDisk::Loss::everything), "");
  EXPECT_EQ(cutLeavingAtEveryStep(SimulatedDisk::Loss::atRandom), "");
  EXPECT_EQ(cutLeavingAtEveryStep(SimulatedDisk::Loss::nothing, true), "");
}

TEST(PowerCutWhileSegmentsLeave, TheTestFailsWithoutTheSyncOfTheStub) {
  const std::string stub = "/store/log/0000000001.remote-new";
  EXPECT_TRUE(cutLeavingAtEveryStep(SimulatedDisk::Loss::everything, false, stub).starts_with("cut at"));
}

TEST(RemoteSegments, OnlyTheFileThatWasCopiedLeaves) {
  BucketSite site(8192);
  site.fill(20, 700);
  EXPECT_FALSE(site.copy().leaveToBucket(site.put(site.store().end().segment)));
  const RemoteCopy plain = site.put(1);
  site.compact();
  EXPECT_FALSE(site.copy().leaveToBucket(plain));
  EXPECT_EQ(site.countRemote(), 0);
}

TEST(RemoteSegments, AFailedOrDamagedReadLosesNoArticle) {
  for (const bool compressing : {false, true}) {
    BucketSite site(65536);
    site.setSys("ME:all\nfar:all\n");
    site.fill(100);
    if (compressing) site.compact();
    const std::string whole = site.pull("far").first;
    site.leaveAll();
    site.bucket->down = true;
    EXPECT_THROW(site.fetch(1), TryLater);
    EXPECT_THROW(site.pull("far"), TryLater);
    site.bucket->down = false;
    site.bucket->spoils = [](uint64_t /*read*/) { return true; };
    EXPECT_THROW(site.pull("far"), TryLater);
    site.bucket->spoils = nullptr;
    EXPECT_EQ(site.pull("far").first, whole);
    EXPECT_EQ(site.changed(), kNone);
  }
}

TEST(RemoteSegments, ARepairGivesUpNothingThatWasDamagedOnlyOnItsWay) {
  BucketSite site(8192);
  site.fill(20, 700);
  site.leaveAll();
  site.closeCleanly();
  site.bucket->spoils = [first = site.bucket->reads + 1](uint64_t read) { return read == first; };
  EXPECT_TRUE(repairStore(site.disk, "/store").empty());
  EXPECT_EQ(site.changed(), kNone);
}

TEST(RemoteSegments, AStubIsNotGivenAnIndexThatCameDamaged) {
  BucketSite site(65536);
  site.fill(100);
  site.compact();
  const RemoteCopy copy = site.put(1);
  const Segments segments(site.disk, "/store/log", site.store().identity().key);
  RemoteSegment source(site.disk, copy.pieces);
  const std::string sound = stubOf(segments, copy, source);
  const uint64_t reads = site.bucket->reads;
  for (uint64_t spoilt = 1; spoilt <= reads; ++spoilt) {
    site.bucket->reads = 0;
    site.bucket->spoils = [spoilt](uint64_t read) { return read == spoilt; };
    EXPECT_TRUE(stubOf(segments, copy, source) == sound) << spoilt;
  }
}

TEST(RemoteSegments, WhileTheBucketIsDownOnlyACancelOfARemoteArticleIsPutOff) {
  BucketSite site(8192);
  site.offer(article(1000, "odd.g", "Cancel-Lock: sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4=\n"));
  site.fill(20, 700);
  site.leaveAll();
  const std::string cancel =
      article(1001, "odd.g", "Control: cancel " + idOf(1000) + "\nCancel-Key: sha1:aaaBBBcccDDDeeeFFF\n");
  site.bucket->down = true;
  EXPECT_THROW(site.upload(batchOf({cancel, article(1002, "odd.g")})), TryLater);
  EXPECT_EQ(site.fetch(1001), "unknown");
  EXPECT_TRUE(mentions(site.fetch(1002), idOf(1002)));
  site.bucket->down = false;
  site.offer(cancel);
  EXPECT_EQ(site.fetch(1000), "gone");
}

TEST(RemoteSegments, ExpireKeepsWhatItCannotArchive) {
  BucketSite site(8192);
  site.fill(20, 700);
  site.leaveAll();
  site.setExplist("all x 1 @\n");
  site.bucket->down = true;
  EXPECT_THROW(site.expireOn(3), TryLater);
  site.bucket->down = false;
  EXPECT_EQ(site.changed(), kNone);
  site.expire();
  EXPECT_EQ(site.disk.filesUnder("/archive").size(), 20);
  EXPECT_EQ(site.countRemote(), 0);
}

TEST(RemoteSegments, AreEvictedForTheCapButNotForTheDisk) {
  for (const bool remote : {false, true}) {
    BucketSite site(8192);
    site.fill(100);
    if (remote) site.leaveAll();
    site.disk.freeBytes = uint64_t{1} << 30;
    const uint64_t half = site.disk.freeBytes / 2;
    site.store().setBudget({.minFreeBytes = half});
    site.store().setBudget({.minFreeBytes = half + static_cast<uint64_t>(site.store().room().bytes), .evict = true});
    EXPECT_EQ(site.expire({.dryRun = true}).evicted > 0, !remote);
    if (!remote) continue;
    EXPECT_EQ(site.expire().evicted, 0);
    site.store().setBudget({.maxSpoolBytes = 100'000, .minFreeBytes = 0, .evict = true});
    EXPECT_GT(site.expire().evicted, 0);
  }
}

}  // namespace
}  // namespace tidings
