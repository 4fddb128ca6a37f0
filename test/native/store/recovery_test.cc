// Torn tails, rot, and files from elsewhere.
#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

const std::string kLog = "/store/log/0000000001.log";

class Recovery : public testing::Test {
 protected:
  Recovery() {
    site.setSys("north:all/all");
    site.store().checkpoint();
    site.upload(batchOf({article(1), article(2), article(3)}));
  }

  void flipByteOf(const std::string& path, const std::string& text) {
    std::string bytes = site.disk.contents(path);
    bytes.at(bytes.find(text)) ^= 1;
    site.disk.overwrite(path, bytes);
  }

  // Without the zeros that were written ahead.
  static std::string recordsOf(ScratchSite& site) {
    const std::string bytes = site.disk.contents(kLog);
    return bytes.substr(0, recordSize(bytes.find_last_not_of('\0') + 1 - sizeof(RecordHead)));
  }

  std::string problems() {
    std::string all;
    for (const std::string& problem : site.running().status().problems) all += problem + "\n";
    return all;
  }

  // The process dies, but the machine stays up.
  void kill() { site.crash(SimulatedDisk::Loss::nothing); }

  ScratchSite site;
};

TEST_F(Recovery, ATornTailIsDroppedQuietly) {
  kill();
  const std::string sound = recordsOf(site);
  site.disk.overwrite(kLog, sound + sound.substr(48, 333));
  EXPECT_EQ(problems(), "");
  EXPECT_TRUE(recordsOf(site) == sound);
  EXPECT_EQ(site.offer(article(4)), "accepted misc.test:4 > north");
}

TEST_F(Recovery, RotInWhatWasSyncedIsReportedAndNeverTruncated) {
  kill();
  flipByteOf(kLog, idOf(2));
  const std::string rotten = recordsOf(site);
  EXPECT_TRUE(mentions(problems(), "is damaged from byte"));
  EXPECT_TRUE(site.disk.contents(kLog).starts_with(rotten));
  EXPECT_EQ(site.fetch(2), "unknown");
  EXPECT_EQ(site.fetch(3), stored(article(3), "misc.test:3"));
  EXPECT_TRUE(site.offer(article(2)).starts_with("accepted"));
  site.crash();
  EXPECT_EQ(site.feed("north").queued, 3U);
  EXPECT_EQ(site.running().status().problems.size(), 1U);
}

TEST_F(Recovery, TheNumberOfARottenLastArticleIsNotUsedAgain) {
  kill();
  flipByteOf(kLog, idOf(3));
  const std::string line = site.offer(article(4));
  EXPECT_GT(std::stoul(line.substr(line.find(':') + 1)), 3U);
}

TEST_F(Recovery, AGroupWhoseDefinitionRottedIsFoundAgainInXref) {
  kill();
  flipByteOf(kLog, "misc.test");
  EXPECT_EQ(fetchArticle(site.store(), "misc.test", 2).bytes, stored(article(2), "misc.test:2"));
}

TEST_F(Recovery, RotFoundByAReaderIsNeverServedAndIsCounted) {
  site.closeCleanly();
  flipByteOf(kLog, idOf(2));
  EXPECT_EQ(site.pull("north").first, batchOf({site.fetch(1), site.fetch(3)}));
  EXPECT_EQ(site.fetch(2), "gone");
  EXPECT_TRUE(mentions(problems(), "is damaged at byte"));
  site.crash();
  EXPECT_EQ(site.feed("north").dropped, 1U);
  EXPECT_EQ(site.marks("misc.test"), "1-3 2");
  EXPECT_EQ(site.offer(article(2)), "accepted misc.test:4 > north");
  site.closeCleanly();
  EXPECT_EQ(site.offer(article(2)), "duplicate");
}

TEST_F(Recovery, AnArticleIsNotGivenUpForAFlawThatIsOnlyInTheCache) {
  site.disk.spoilCache(kLog, site.disk.contents(kLog).find(idOf(2)));
  EXPECT_EQ(site.fetch(2), stored(article(2), "misc.test:2"));
  EXPECT_EQ(problems(), "");
}

TEST_F(Recovery, AStoppedSiteKeepsNoZerosAhead) {
  const size_t running = site.disk.contents(kLog).size();
  EXPECT_GT(running, recordsOf(site).size() + kBlockBytes);
  site.closeCleanly();
  EXPECT_LT(site.disk.contents(kLog).size(), kBlockBytes);
}

TEST_F(Recovery, AnArticleThatQuotesARecordIsNotOne) {
  ScratchSite other;
  other.offer(article(9));
  std::string quotations;
  for (int shift = 0; shift < 8; ++shift) quotations += " " + recordsOf(other) + recordsOf(site);
  site.offer(article(4, "misc.test", "", "rot here\n" + quotations));
  site.offer(article(5));
  kill();
  flipByteOf(kLog, "rot here");
  EXPECT_EQ(site.fetch(9), "unknown");
  EXPECT_EQ(site.feed("north").queued, 4U);
}

TEST_F(Recovery, ADamagedCheckpointIsRebuiltFromTheLog) {
  acknowledge(site.store(), "north", site.pull("north", 1).second);
  site.closeCleanly();
  for (int copy = 0; copy < 2; ++copy) flipByteOf("/store/checkpoint", "north");
  EXPECT_TRUE(mentions(problems(), "rebuilt from the log"));
  EXPECT_EQ(site.marks("misc.test"), "1-3 3");
  EXPECT_EQ(site.feed("north").queued, 2U);
}

TEST_F(Recovery, ALogCutShortAfterItsCheckpointLosesOnlyWhatIsMissing) {
  site.closeCleanly();
  const std::string bytes = site.disk.contents(kLog);
  site.disk.overwrite(kLog, bytes.substr(0, bytes.find(idOf(3))));
  EXPECT_TRUE(mentions(problems(), "cut short"));
  EXPECT_EQ(site.offer(article(3)), "accepted misc.test:4 > north");
  site.crash();
  EXPECT_EQ(site.marks("misc.test"), "1-4 3");
}

TEST_F(Recovery, DataFromALaterVersionIsRefusedUntouched) {
  site.closeCleanly();
  for (const std::string& path : {kLog, std::string("/store/checkpoint"), std::string("/store/identity")}) {
    const std::string ours = site.disk.contents(path);
    const std::string later = ours.substr(0, 8) + '\2' + ours.substr(9);
    site.disk.overwrite(path, later);
    EXPECT_THROW(site.running(), BadData) << path;
    EXPECT_EQ(site.disk.contents(path), later);
    site.disk.overwrite(path, ours);
  }
}

TEST(History, KeepsItsAnswersAcrossPagesSegmentsAndCheckpoints) {
  constexpr uint64_t kCount = (2 * HistoryPage::kSlots) + 100;
  ScratchSite site;
  site.options.store = {.segmentBytes = 3 << 20, .checkpointBytes = 2 << 20};
  site.setSys("odd:odd/all");
  std::vector<std::string> articles;
  for (uint64_t number = 1; number <= kCount; ++number)
    articles.push_back(article(number, number % 2 == 0 ? "even.a" : "odd.a"));
  site.upload(batchOf(articles));
  site.crash();
  EXPECT_EQ(site.upload(batchOf(articles)), std::vector<std::string>(kCount, "duplicate"));
  EXPECT_EQ(acknowledge(site.store(), "odd", site.pull("odd").second), kCount / 2);
  for (uint64_t number = 1; number <= kCount / 2; number += 997) {
    EXPECT_EQ(fetchArticle(site.store(), "even.a", number).bytes,
              stored(articles[(2 * number) - 1], "even.a:" + std::to_string(number)));
  }
}

}  // namespace
}  // namespace tidings
