#include "store/repair.h"

#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

// Articles 1 to 60, of which 2 is held, 4 is removed and 6 has expired, in a log that has lost its first segment.
void fillAndThin(ScratchSite& site) {
  site.options.store.segmentBytes = 8192;
  site.setSys("north:keep,held/all");
  site.setExplist("keep x 9 -\nall x 1 -");
  for (uint64_t n = 100; n < 140; ++n) site.offer(article(n, "drop.g"));
  for (uint64_t n = 1; n <= 60; ++n) {
    const std::map<uint64_t, std::string> special = {{2, "held.g"}, {6, "drop.g"}};
    site.offer(article(n, special.contains(n) ? special.at(n) : "keep.g", "", std::string(900, 'x')));
  }
  site.expireOn(2);
  site.running().expirer.remove(idOf(4), false);
  site.closeCleanly();
  ASSERT_FALSE(site.disk.exists("/store/log/0000000001.log"));
  ASSERT_TRUE(checkStore(site.disk, "/store", false).flaws.empty());
}

void flipByte(ScratchSite& site, const std::string& path, size_t at) {
  std::string bytes = site.disk.contents(path);
  bytes.at(at) ^= 1;
  site.disk.overwrite(path, bytes);
}

void expectMendedAndNothingRevived(ScratchSite& site) {
  EXPECT_FALSE(checkStore(site.disk, "/store", false).flaws.empty());
  repairStore(site.disk, "/store");
  site.crash();
  EXPECT_TRUE(checkStore(site.disk, "/store", false).flaws.empty());
  EXPECT_EQ(site.marks("keep.g"), "1-58 57");
  EXPECT_EQ(site.marks("held.g") + ", " + site.marks("drop.g"), "2-1 0, 42-41 0");
  EXPECT_EQ(site.feed("north").queued, 58);
  EXPECT_EQ(site.offer(article(4)), "duplicate");
}

TEST(Repair, RebuildsAPageOfHistoryWithoutRevivingAnything) {
  ScratchSite site;
  fillAndThin(site);
  flipByte(site, "/store/history/" + site.disk.list("/store/history").at(0), 500);
  EXPECT_THROW(site.running(), BadData);
  expectMendedAndNothingRevived(site);
}

TEST(Repair, MendsTheCheckpointAndTheIdentity) {
  for (const std::string name : {"checkpoint", "identity"}) {
    ScratchSite site;
    fillAndThin(site);
    flipByte(site, "/store/" + name, 30);
    expectMendedAndNothingRevived(site);
    EXPECT_EQ(site.offer(article(100)), "duplicate");
  }
}

TEST(Check, FindsAFlippedBitInAnyFileAndRepairLeavesNone) {
  std::mt19937 random(1987);
  for (int round = 0; round < 40; ++round) {
    ScratchSite site;
    fillAndThin(site);
    auto files = site.disk.filesUnder("/store/log");
    files.erase(std::prev(files.end()));  // its last marker is not known to be synced
    const auto file = std::next(files.begin(), static_cast<ptrdiff_t>(random() % files.size()));
    const size_t at = file->second.find_first_not_of('\0', 12 + (random() % (file->second.size() - 40)));
    flipByte(site, "/store/log/" + file->first, at);
    const CheckReport report = checkStore(site.disk, "/store", false);
    ASSERT_FALSE(report.flaws.empty()) << file->first << " at " << at;
    repairStore(site.disk, "/store");
    const CheckReport after = checkStore(site.disk, "/store", false);
    EXPECT_TRUE(after.flaws.empty());
    EXPECT_EQ(after.articles, 58 - report.unsound.size());
  }
}

TEST(GroupIndexProperty, AgreesWithAMapWhateverTheOrderOfNumbers) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937_64 random(seed);
    GroupIndex index;
    std::map<uint64_t, uint64_t> model;
    for (uint64_t step = 0, sequence = 1; step < 12'000;
         ++step, sequence += random() % 2000 == 0 ? uint64_t{1} << 32 : 1) {
      const uint64_t number = 1 + (random() % 6000) + (seed % 2 == 0 ? 0 : (random() % 3) << 32);
      if (model.erase(number) > 0) {
        index.erase(number);
      } else {
        index.add(number, model[number] = sequence);
      }
    }
    std::vector<uint64_t> descending;
    for (const auto& [number, sequence] : model) {
      ASSERT_EQ(index.find(number), sequence) << "seed " << seed;
      descending.insert(descending.begin(), number);
    }
    EXPECT_EQ(index.before(UINT64_MAX, SIZE_MAX), descending);
    EXPECT_EQ(index.lowest(), model.begin()->first);
    EXPECT_EQ(index.count(), model.size());
  }
}

}  // namespace
}  // namespace tidings
