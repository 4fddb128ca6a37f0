#include "log/read_ahead.h"

#include <gtest/gtest.h>

#include <list>

#include "support/scratch_site.h"

namespace tidings {
namespace {

// A site with 24 MB for north in three segments. Some articles are longer than a stretch, and a few go to south.
class Backlog : public testing::Test {
 protected:
  static constexpr uint64_t kArticles = 3000;
  static constexpr uint64_t kMegabyte = 1 << 20;

  void SetUp() override {
    site.options.store.segmentBytes = 9 * kMegabyte;
    site.setActive("a.g 0 1 y\nb.g 0 1 y\nc.g 0 1 y\n");
    site.setSys("north:all/all\nsouth:b/all\neast:c/all");
    std::vector<std::string> texts;
    for (uint64_t number = 1; number <= kArticles; ++number) {
      const size_t size = number % 1400 == 0 ? ReadAhead::kStretchBytes + 999 : number * 7919 % 13'000;
      const char* common = number % 3 == 0 ? "c.g" : "a.g";
      const char* group = number % 100 == 1 ? "b.g" : common;
      texts.push_back(article(number, group, "", std::string(size, static_cast<char>('a' + (number % 26))) + "\n"));
    }
    site.upload(batchOf(texts));
    for (uint64_t number = 1; number <= kArticles; ++number) kept.push_back(site.fetch(number));
  }

  std::string pull(const std::string& feed) {
    site.disk.bytesReadPastCache = site.disk.bytesReadThroughCache = 0;
    return site.pull(feed).first;
  }

  [[nodiscard]] std::string batchFor(const std::string& group) const {
    std::string batch;
    for (const std::string& text : kept) batch += mentions(text, "Newsgroups: " + group) ? framed(text) : "";
    return batch;
  }

  ScratchSite site;
  std::vector<std::string> kept;
};

TEST_F(Backlog, GoesPastTheCacheOnlyIfItIsDenseAndNotCached) {
  EXPECT_TRUE(pull("north") == batchOf(kept));
  EXPECT_LT(site.disk.bytesReadThroughCache, 4 * kMegabyte);
  EXPECT_LE(site.disk.bytesReadPastCache, site.logBytes());
  EXPECT_TRUE(pull("east") == batchFor("c.g"));
  EXPECT_GT(site.disk.bytesReadPastCache, site.logBytes() / 2);
  EXPECT_TRUE(pull("south") == batchFor("b.g"));
  EXPECT_EQ(site.disk.bytesReadPastCache, 0);
  site.disk.seemsCached = true;
  EXPECT_TRUE(pull("north") == batchOf(kept));
  EXPECT_EQ(site.disk.bytesReadPastCache, 0);
}

TEST_F(Backlog, IsWholeIfReadingAheadFails) {
  site.disk.failsReadsPastCache = true;
  EXPECT_TRUE(pull("north") == batchOf(kept));
}

TEST_F(Backlog, LeavesOutWhatIsDamaged) {
  for (const auto& [name, bytes] : site.disk.filesUnder("/store/log"))
    site.disk.overwrite("/store/log/" + name, replaced(bytes, idOf(800), idOf(888)));
  kept.erase(kept.begin() + 799);
  EXPECT_TRUE(pull("north") == batchOf(kept));
  EXPECT_EQ(site.feed("north").queued, kArticles - 1);
}

TEST_F(Backlog, ReadersWhoStallShareABoundAndGiveItBack) {
  Stopwatch watch(Stage::route);
  std::list<BatchWriter> stalled;
  std::string piece(4 * kMegabyte, '\0');
  for (int i = 0; i < 12; ++i) {
    const BatchPlan plan = planBatch(site.store(), "north", UINT64_MAX).value_or(BatchPlan{});
    stalled.emplace_back(site.store(), plan, Packing::none, watch).read(piece);
  }
  EXPECT_TRUE(pull("north") == batchOf(kept));
  EXPECT_GT(site.disk.bytesReadThroughCache, 20 * kMegabyte);
  stalled.clear();
  pull("north");
  EXPECT_LT(site.disk.bytesReadThroughCache, 4 * kMegabyte);
}

}  // namespace
}  // namespace tidings
