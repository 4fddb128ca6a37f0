#include <gtest/gtest.h>

#include <future>

#include "compression/filled_site.h"
#include "store/article_stream.h"

namespace tidings {
namespace {

// What the newest segment's file may have beyond its records, with segments of these sizes: the rest of a block.
constexpr int kZerosAtTheEnd = 4096;

TEST(Compact, ShrinksTheLogAndChangesNoArticle) {
  FilledSite site(128 << 10);
  site.setSys("north:all/all");
  site.fill(200);
  site.fill(2, 300'000);
  const std::string batch = site.pull("north").first;
  const uint64_t before = site.spoolBytes();
  const CompactReport report = site.compact();
  const size_t files = site.disk.list("/store/log").size();
  EXPECT_NEAR(site.running().compactor.totals().compressedBytes, site.spoolBytes(), 200);
  EXPECT_LT(site.spoolBytes(), before * 4 / 10);
  EXPECT_NEAR(site.spoolBytes(), before - report.savedBytes, 200);
  EXPECT_EQ(site.compact().readBytes, 0);
  EXPECT_EQ(site.disk.list("/store/log").size(), files) << "a repeat starts no new segment";

  site.crash();
  EXPECT_NEAR(site.spoolBytes(), site.logBytes(), kZerosAtTheEnd);
  EXPECT_EQ(site.changed(), kNone);
  EXPECT_EQ(site.pull("north").first, batch);
  ArticleStream stream(site.store(), findArticle(site.store(), idOf(202)).value_or(0));
  std::string streamed;
  while (streamed.size() < stream.size()) streamed += stream.read(streamed.size());
  EXPECT_EQ(streamed, site.texts[202]);
  site.store().inspectFiles();
  EXPECT_TRUE(site.running().status().problems.empty());
  EXPECT_EQ(site.firstFlaw(), "");
}

TEST(Compact, ReadsAnyRangeAsThePlainSegmentHadIt) {
  FilledSite site(1 << 20);
  site.fill(60);
  site.fill(1, 100'000);
  site.fill(20);
  site.closeCleanly();
  const std::string plain = site.disk.contents(segmentPath(1));
  site.compact();
  const auto reader = Segments(site.disk, "/store/log", site.store().identity().key).openAlone(1);
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    const size_t offset = random() % plain.size();
    std::string bytes(std::min<size_t>(random() % (round % 2 == 0 ? 3000 : 120'000), plain.size() - offset), '\0');
    ASSERT_EQ(reader->read(offset, bytes), bytes.size());
    ASSERT_EQ(bytes, plain.substr(offset, bytes.size())) << "at " << offset;
  }
}

TEST(Compact, TheBackgroundTakesOnlyOldSegmentsAndAQuietNewestOne) {
  FilledSite site(64 << 10);
  site.fill(80);
  site.setDay(5);
  site.fill(80);
  const auto arrivedBy = [](double day) { return ScratchSite::kStart + static_cast<int64_t>(day * kMsPerDay); };
  EXPECT_EQ(site.compact({arrivedBy(-1)}).compressed, 0);
  const CompactReport first = site.compact({arrivedBy(4), 1});
  EXPECT_EQ(std::pair(first.compressed, first.remaining), std::pair(uint64_t{1}, uint64_t{1}));
  EXPECT_EQ(site.compact({arrivedBy(4)}).compressed, 1);
  const size_t files = site.disk.list("/store/log").size();
  EXPECT_EQ(site.compact({arrivedBy(5)}).compressed, files - 3);
  EXPECT_EQ(site.compact({arrivedBy(6)}).compressed, 1);
  EXPECT_EQ(site.changed(), kNone);
}

TEST(Compact, DoesNotEndASegmentThatIsStillTakingOldArticles) {
  FilledSite site(256 << 10);
  const int64_t longAfter = ScratchSite::kStart + (100 * kMsPerDay);
  EXPECT_EQ(site.compact({longAfter}).compressed, 0);
  site.fill(80);
  EXPECT_EQ(site.compact({longAfter + 5000}).compressed, 0);
  EXPECT_EQ(site.compact({longAfter + 10'000}).compressed, 0);
  EXPECT_EQ(site.compact({longAfter + 3'605'000}).compressed, 1);
}

TEST(Compact, LeavesAloneWhatDoesNotShrinkAndRemembersThat) {
  FilledSite site(64 << 10);
  std::mt19937 random(3);
  std::string noise(50'000, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  site.offer(article(1, "misc.test", "", noise + "\n"));
  const std::string stored = site.fetch(1);
  EXPECT_EQ(site.compact().noSmaller, 1);
  EXPECT_EQ(site.disk.list("/store/log").size(), 2);
  site.crash();
  EXPECT_EQ(site.compact().readBytes, 0);
  EXPECT_EQ(site.fetch(1), stored);
  EXPECT_FALSE(identitySaysCompressed(site.disk, "/store"));
}

TEST(Compact, NeedsRoomForOneCompressedSegmentEvenWhenArticlesAreTurnedAway) {
  FilledSite site(64 << 10);
  site.fill(200);
  const uint64_t halfOfReserve = 2 << 20;
  site.disk.freeBytes = halfOfReserve + 5000;
  ASSERT_TRUE(site.store().room().full);
  EXPECT_THROW(site.compact(), TryLater);
  EXPECT_EQ(site.running().compactor.totals().compressedBytes, 0);
  site.disk.freeBytes = halfOfReserve + (32 << 10);
  EXPECT_GE(site.compact().compressed, 6);
  EXPECT_EQ(site.changed(), kNone);
}

TEST(Compact, ASnapshotKeepsItsFilesAndTheirRoomIsCounted) {
  FilledSite site(64 << 10);
  site.fill(100);
  for (const char* folder : {"/held", "/held/log", "/held/history"}) site.disk.makeFolder(folder);
  site.store().snapshot("/held");
  EXPECT_EQ(site.compact({INT64_MAX}).compressed, 0) << "the background waits for it";
  const uint64_t before = site.spoolBytes();
  EXPECT_GT(site.compact().compressed, 2);
  EXPECT_NEAR(site.store().room().pinnedBytes, before, 100);
  EXPECT_TRUE(checkStore(site.disk, "/held", true).flaws.empty());
  site.disk.lose("/held");
  EXPECT_EQ(site.store().room().pinnedBytes, 0);
}

TEST(Compact, RunsBesideItselfReadersUploadsAndExpire) {
  FilledSite site(32 << 10);
  site.setExplist("odd x 99 -\nall x 1 -");
  site.fill(240);
  site.setDay(2);
  std::erase_if(site.texts, [](const auto& text) { return text.first % 2 == 0; });
  const auto compact = [&site] {
    for (int round = 0; round < 3; ++round) site.compact();
  };
  std::array others = {std::async(std::launch::async, compact), std::async(std::launch::async, compact),
                       std::async(std::launch::async, [&site] { site.expire(); })};
  for (int round = 0; round < 4; ++round) {
    site.fill(10);
    EXPECT_EQ(site.changed(), kNone);
  }
  for (auto& other : others) other.get();
  EXPECT_EQ(site.changed(), kNone);
  EXPECT_EQ(site.firstFlaw(), "");
  EXPECT_NEAR(site.spoolBytes(), site.logBytes(), kZerosAtTheEnd);
}

TEST(CompressedExpire, GivesSpaceBackWithoutUndoingCompressionAndThenRests) {
  FilledSite site(128 << 10);
  site.setExplist("odd x 99 -\nall x 1 -");
  site.fill(300);
  site.compact();
  const uint64_t before = site.spoolBytes();
  const ExpireReport report = site.expireOn(2);
  EXPECT_EQ(report.expired, 150);
  EXPECT_LT(site.spoolBytes(), before * 7 / 10);
  EXPECT_NEAR(report.reclaimedBytes, before - site.spoolBytes(), 4000);
  site.closeCleanly();
  const auto files = site.disk.filesUnder("/store/log");
  EXPECT_EQ(site.expire().reclaimedBytes, 0);
  EXPECT_TRUE(site.disk.filesUnder("/store/log") == files);
  std::erase_if(site.texts, [](const auto& text) { return text.first % 2 == 0; });
  EXPECT_EQ(site.changed(), kNone);
  EXPECT_EQ(site.firstFlaw(), "");
}

TEST(CompressedExpire, ErasesARemovedArticleFromItsBlockAndTheDictionary) {
  FilledSite site(1 << 20);
  site.fill(200);
  site.compact();
  const uint64_t before = site.spoolBytes();
  uint64_t sampled = 1;
  while (!mentions(site.disk.contents(segmentPath(1)).substr(0, site.headOf(1).blocksAt()), tagOf(sampled)))
    ASSERT_LT(++sampled, 200);
  site.running().expirer.remove(idOf(sampled), false);
  site.expire();
  EXPECT_FALSE(mentions(everythingInLog(site), tagOf(sampled)));
  EXPECT_TRUE(mentions(everythingInLog(site), tagOf(sampled + 1)));
  EXPECT_LT(site.spoolBytes(), before * 105 / 100);
  EXPECT_EQ(site.changed(), std::vector{sampled});
  site.crash();
  site.running();
  const uint64_t steps = site.disk.steps();
  site.expire();
  EXPECT_EQ(site.disk.steps(), steps) << "it is not written once more";
}

TEST(CompressedExpire, EvictsByTheBytesOnTheDiskAsItsDryRunSays) {
  FilledSite site(32 << 10);
  site.fill(600);
  site.compact();
  const uint64_t cap = site.spoolBytes() * 3 / 4;
  site.store().setBudget({.maxSpoolBytes = cap, .evict = true});
  const uint64_t planned = site.expire({.dryRun = true}).evicted;
  EXPECT_EQ(site.expire().evicted, planned);
  EXPECT_EQ(site.store().room().shortfall, 0);
  EXPECT_NEAR(site.spoolBytes(), 0.9 * static_cast<double>(cap), 0.05 * static_cast<double>(cap))
      << "it stops within a segment of its goal";
  EXPECT_EQ(site.changed().size(), planned);
}

}  // namespace
}  // namespace tidings
