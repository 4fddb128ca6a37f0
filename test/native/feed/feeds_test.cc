#include <gtest/gtest.h>

#include "query/news_log.h"
#include "query/trace.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

std::string sent(uint64_t number) { return framed(stored(article(number), "misc.test:" + std::to_string(number))); }

TEST(Feeds, AnArticleLeavesOnlyWhenItsCursorIsAcknowledged) {
  ScratchSite site;
  site.setSys("north:all/all\nsouth:all/all");
  site.upload(batchOf({article(1), article(2), article(3)}));
  const auto [one, firstCursor] = site.pull("north", 1);
  const auto [two, secondCursor] = site.pull("north", (2 * sent(1).size()) + 5);
  EXPECT_EQ(one, sent(1));
  EXPECT_EQ(two, sent(1) + sent(2));
  EXPECT_THROW(acknowledge(site.store(), "south", firstCursor), BadRequest);
  EXPECT_THROW(acknowledge(site.store(), "north", replaced(firstCursor, ".1.2.", ".1.4.")), BadRequest);
  EXPECT_EQ(acknowledge(site.store(), "north", firstCursor), 1U);
  site.crash();
  EXPECT_EQ(acknowledge(site.store(), "north", secondCursor), 1U);
  EXPECT_EQ(acknowledge(site.store(), "north", secondCursor), 0U);
  site.closeCleanly();
  EXPECT_EQ(site.pull("north").first, sent(3));
  EXPECT_EQ(site.feed("north").queuedBytes, site.fetch(3).size());
  EXPECT_EQ(site.feed("north").sent, 2U);
  EXPECT_EQ(site.feed("south").queued, 3U);
}

TEST(Feeds, ACursorFromAnotherStoreIsRefused) {
  std::array<ScratchSite, 2> sites;
  for (ScratchSite& site : sites) {
    site.setSys("north:all/all");
    site.offer(article(1));
  }
  EXPECT_THROW(acknowledge(sites[0].store(), "north", sites[1].pull("north").second), BadRequest);
}

TEST(Feeds, AQueueOutlivesRenamingAndRemoval) {
  ScratchSite site;
  site.setSys("old:all/all");
  site.offer(article(1));
  site.setSys("late:all/all\nnew/old:all/all");
  site.offer(article(2));
  EXPECT_EQ(site.pull("new").first, sent(1) + sent(2));
  EXPECT_EQ(site.pull("late").first, sent(2));
  const Trace traced = site.trace(idOf(1), "old:all/all");
  const SiteTrace only = traced.acceptance.value_or(Acceptance{}).sites.at(0);
  EXPECT_EQ(only.site + " " + std::string(only.delivery) + " " + only.decision.rule, "new queued all");

  EXPECT_TRUE(mentions(site.policy().reviewSys("ME:all").warnings.at(1).message, "leaves sys with 1 articles queued"));
  site.setSys("ME:all");
  site.offer(article(3));
  site.setSys("new:all/all");
  site.offer(article(4));
  EXPECT_EQ(site.pull("new").first, sent(1) + sent(2) + sent(4));
  EXPECT_EQ(site.feed("late").queued, 1U);
}

TEST(Refusals, AreBoundedAndAFloodOfDuplicatesPushesOutNoOthers) {
  ScratchSite site;
  site.options.eventFileBytes = 4096;
  site.offer(article(1, "a.b", "Injection-Date: soon\n"));
  for (int i = 0; i < 200; ++i) site.upload(batchOf(std::vector(10, article(2))));
  site.closeCleanly();
  EXPECT_LT(site.disk.bytesUnder("/store/refusals"), 6U * 4096);
  EXPECT_EQ(site.trace(idOf(1), "").refusals.at(0).verdict, Verdict::badDate);
  EXPECT_EQ(site.trace(idOf(2), "").refusals.size(), 20U);
}

TEST(NewsLog, GivesEveryVerdictOnceAndInOrderWhateverThePageSize) {
  ScratchSite site;
  site.setSys("ME:all,!no");
  std::mt19937 random(1);
  std::vector<std::string> expected;
  for (int i = 0; i < 60; ++i) {
    const uint64_t number = random() % 40;
    const std::string line = site.offer(article(number, random() % 3 == 0 ? "no.no" : "a.b"));
    expected.push_back(idOf(number) + line.substr(0, line.find(' ')));
    if (i == 30) site.closeCleanly();
  }
  const auto add = [](std::vector<std::string>& seen, const LogPage& page) {
    for (const LogLine& line : page.lines) seen.push_back(line.id + std::string(nameOf(line.verdict)));
  };
  for (const size_t limit : {size_t{1}, size_t{7}, size_t{100}}) {
    std::vector<std::string> seen;
    for (LogPage page{.more = true}; page.more; add(seen, page)) page = site.newsLog().read(page.next, limit);
    EXPECT_EQ(seen, expected);
  }
  std::vector<std::string> tail;
  add(tail, site.newsLog().tail(5));
  EXPECT_EQ(tail, std::vector(expected.end() - 5, expected.end()));
}

}  // namespace
}  // namespace tidings
