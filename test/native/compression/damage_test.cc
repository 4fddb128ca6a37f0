#include <gtest/gtest.h>

#include "compression/filled_site.h"
#include "store/repair.h"

namespace tidings {
namespace {

// A closed site, whose first segment is compressed and has five blocks or so.
struct CompressedSite : FilledSite {
  CompressedSite() : FilledSite(1 << 20) {
    fill(80);
    compact();
    closeCleanly();
  }

  void expectRepairKeeps(size_t articles) {
    EXPECT_NE(firstFlaw(), "");
    repairStore(disk, "/store");
    EXPECT_EQ(texts.size() - changed().size(), articles);
    EXPECT_EQ(firstFlaw(), "");
  }
};

TEST(CompressedDamage, ADamagedBlockLosesOnlyItsOwnArticles) {
  CompressedSite site;
  const CompressedHead head = site.headOf(1);
  site.flip(segmentPath(1), head.blocksAt() + (head.blockBytes / 2));
  const std::vector<uint64_t> lost = site.changed();
  ASSERT_FALSE(lost.empty());
  EXPECT_LE(lost.size(), (32 << 10) / 1700);
  EXPECT_EQ(lost.back() - lost.front() + 1, lost.size());
  site.expectRepairKeeps(80 - lost.size());
  EXPECT_TRUE(site.offer(article(lost.front())).starts_with("accepted"));
}

TEST(CompressedDamage, EitherCopyOfTheHeadAndTheIndexWillDo) {
  const CompressedHead head = CompressedSite().headOf(1);
  const uint64_t index = head.indexBytes();
  for (const uint64_t fromEdge : {uint64_t{0}, uint64_t{8}, uint64_t{16}, uint64_t{50}, uint64_t{80}, index + 60}) {
    for (const bool atEnd : {false, true}) {
      SCOPED_TRACE(std::to_string(fromEdge) + (atEnd ? " from the end" : " from the start"));
      CompressedSite site;
      site.flip(segmentPath(1), atEnd ? site.headOf(1).fileBytes() - 1 - fromEdge : fromEdge);
      EXPECT_EQ(site.changed(), kNone);
      site.expectRepairKeeps(80);
      EXPECT_GT(site.running().compactor.totals().compressedBytes, 0);
    }
  }
}

TEST(CompressedDamage, AFlawInTheCacheAloneLosesNothing) {
  CompressedSite site;
  site.disk.spoilCache(segmentPath(1), site.headOf(1).blocksAt() + 100);
  EXPECT_EQ(site.changed(), kNone);
}

TEST(CompressedDamage, ACutFileKeepsTheBlocksBeforeTheCut) {
  CompressedSite site;
  const CompressedHead head = site.headOf(1);
  site.disk.overwrite(segmentPath(1), site.disk.contents(segmentPath(1)).substr(0, head.fileBytes() * 2 / 3));
  EXPECT_TRUE(mentions(site.running().status().problems.at(0), "was cut short"));
  const std::vector<uint64_t> lost = site.changed();
  EXPECT_GT(lost.at(0), 30);
  site.expectRepairKeeps(lost.at(0) - 1);
}

TEST(CompressedDamage, AFileWithNeitherHeadOrNeitherIndexCanBeRepaired) {
  for (const uint64_t fromEdge : {30, 100}) {
    CompressedSite site;
    site.fill(2);
    site.closeCleanly();
    const uint64_t last = site.headOf(1).fileBytes() - 1;
    site.flip(segmentPath(1), fromEdge);
    site.flip(segmentPath(1), last - fromEdge);
    site.expectRepairKeeps(2);
  }
}

TEST(CompressedDamage, ADamagedPlainSegmentIsNamedAndLeftForRepair) {
  FilledSite site(64 << 10);
  site.fill(100);
  site.store().checkpoint();
  site.flip(segmentPath(2), site.disk.contents(segmentPath(2)).find("word"));
  const std::string damaged = site.disk.contents(segmentPath(2));
  EXPECT_EQ(site.compact().damaged, std::vector{segmentPath(2)});
  EXPECT_EQ(site.disk.contents(segmentPath(2)), damaged);
  EXPECT_EQ(site.compact({INT64_MAX}).readBytes, 0);
  EXPECT_EQ(site.changed().size(), 1);
}

TEST(CompressedDamage, ACopyThatReadsBackWrongReplacesNothing) {
  FilledSite site(1 << 20);
  site.fill(80);
  site.disk.spoilWrites([](const std::string& path) { return path.ends_with("1.new"); });
  EXPECT_THROW(site.compact(), TryLater);
  EXPECT_EQ(site.disk.list("/store/log").size(), 2);
  EXPECT_EQ(site.running().compactor.totals().compressedBytes, 0);
  EXPECT_EQ(site.changed(), kNone);
}

TEST(CompressedDamage, HistoryAndTheIdentityAreRebuiltFromCompressedSegments) {
  for (const std::string lost : {"checkpoint", "history", "identity"}) {
    SCOPED_TRACE(lost);
    CompressedSite site;
    site.running().expirer.remove(idOf(7), false);
    site.expire();
    site.closeCleanly();
    site.disk.lose("/store/" + lost);
    repairStore(site.disk, "/store");
    EXPECT_EQ(site.changed(), std::vector<uint64_t>{7});
    EXPECT_EQ(site.offer(article(7)), "duplicate");
    EXPECT_TRUE(identitySaysCompressed(site.disk, "/store"));
    EXPECT_EQ(site.firstFlaw(), "");
  }
}

// The record of the removal is lost with the newest segment, so history takes the article for stored.
TEST(CompressedDamage, ALogThatEndsInACompressedSegmentGoesOnInANewOneAndServesNothingErased) {
  CompressedSite site;
  site.running().expirer.remove(idOf(7), false);
  site.expire();
  site.closeCleanly();
  for (const char* name : {"checkpoint", "log-end", "log/0000000002.log"})
    site.disk.lose(std::string("/store/") + name);
  const std::string before = site.disk.contents(segmentPath(1));
  site.fill(3);
  EXPECT_EQ(site.fetch(7), "gone");
  EXPECT_EQ(site.changed(), std::vector<uint64_t>{7});
  EXPECT_EQ(site.disk.contents(segmentPath(1)), before);
}

TEST(CompressedDamage, NoFlipInTheIdentityIsTakenForALaterRelease) {
  CompressedSite site;
  for (size_t at = 0; at < site.disk.contents("/store/identity").size(); ++at) {
    site.flip("/store/identity", at);
    EXPECT_FALSE(readIdentity(site.disk, "/store").has_value()) << at;
    site.flip("/store/identity", at);
  }
}

}  // namespace
}  // namespace tidings
