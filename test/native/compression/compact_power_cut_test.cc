// Cuts the power, or fails one call, at each step of compressing a log and then erasing an article from it.
#include <gtest/gtest.h>

#include "compression/filled_site.h"

namespace tidings {
namespace {

constexpr uint64_t kRemovedInCut = 3;

struct Reached {
  bool compressed = false;
  bool erased = false;
};

std::string flawAfterCompactionCut(FilledSite& site, Reached reached) {
  try {
    const bool marked = identitySaysCompressed(site.disk, "/store");
    const uint64_t compressedBytes = site.running().compactor.totals().compressedBytes;
    if (compressedBytes > 0 && !marked) return "an earlier release would open it";
    if (reached.compressed && site.compact().compressed > 0) return "a segment is plain again";
    if (reached.erased && mentions(everythingInLog(site), tagOf(kRemovedInCut))) return "an erased article is back";
    if (site.fetch(kRemovedInCut) == "gone") site.texts.erase(kRemovedInCut);
    if (!site.changed().empty()) return idOf(site.changed()[0]) + " has changed";
    for (const std::string& name : site.disk.list("/store/log")) {
      if (!name.ends_with(".log")) return name + " was left behind";
    }
    if (!site.running().status().problems.empty()) return site.running().status().problems[0];
    site.compact();
    return site.firstFlaw();
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string cutCompactionAtEveryStep(SimulatedDisk::Loss loss, bool once = false, const std::string& unsynced = "") {
  for (unsigned step = 1;; ++step) {
    FilledSite site(8192);
    site.fill(12, 700);
    site.disk.ignoreSyncs([&unsynced](const std::string& path) { return path == unsynced; });
    const uint64_t cut = site.disk.steps() + step;
    once ? site.disk.failOnceAt(cut) : site.disk.cutPowerAt(cut);
    Reached reached;
    try {
      site.compact();
      reached.compressed = true;
      site.running().expirer.remove(idOf(kRemovedInCut), false);
      site.expire();
      reached.erased = true;
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): `reached` says how far it came
    }
    const bool uncut = site.disk.steps() < cut;
    site.crash(loss, step);
    const std::string flaw = flawAfterCompactionCut(site, reached);
    if (!flaw.empty()) return "cut at step " + std::to_string(step) + ": " + flaw;
    if (uncut) return step > 35 ? "" : "the workload has too few steps to prove anything";
  }
}

TEST(PowerCutDuringCompaction, LosesNothingAndBringsNothingBack) {
  EXPECT_EQ(cutCompactionAtEveryStep(SimulatedDisk::Loss::everything), "");
  EXPECT_EQ(cutCompactionAtEveryStep(SimulatedDisk::Loss::atRandom), "");
  EXPECT_EQ(cutCompactionAtEveryStep(SimulatedDisk::Loss::nothing), "");
  EXPECT_EQ(cutCompactionAtEveryStep(SimulatedDisk::Loss::everything, true), "");
}

TEST(PowerCutDuringCompaction, TheTestFailsWithoutTheSyncsOfTheNewFileOrTheIdentity) {
  for (const char* path : {"/store/log/0000000001.new", "/store/identity.new"})
    EXPECT_TRUE(cutCompactionAtEveryStep(SimulatedDisk::Loss::everything, false, path).starts_with("cut at")) << path;
}

}  // namespace
}  // namespace tidings
