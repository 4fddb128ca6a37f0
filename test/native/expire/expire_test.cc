#include <gtest/gtest.h>

#include "query/trace.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

using Files = std::map<std::string, std::string>;

bool logHolds(ScratchSite& site, const std::string& text) {
  return std::ranges::any_of(site.disk.filesUnder("/store"),
                             [&](const auto& file) { return mentions(file.second, text); });
}

void offerMany(ScratchSite& site, uint64_t first, uint64_t count, const std::function<std::string(uint64_t)>& groups) {
  std::vector<std::string> articles;
  for (uint64_t n = first; n < first + count; ++n)
    articles.push_back(article(n, groups(n), "", std::string(2000, 'x')));
  site.upload(batchOf(articles));
}

TEST(Expire, EachLinkOfACrossPostGoesOnItsOwnTermsAndTheSpaceWithTheLast) {
  ScratchSite site;
  site.setExplist("short x 1 -\nlong x 3 -");
  site.offer(article(1, "short.g,long.g", "", "the body"));
  EXPECT_EQ(site.expireOn(2).freedBytes, 0);
  EXPECT_EQ(site.marks("short.g"), "2-1 0");
  EXPECT_EQ(fetchArticle(site.store(), "long.g", 1).bytes, site.fetch(1));
  const size_t size = site.fetch(1).size();
  EXPECT_TRUE(logHolds(site, "the body"));

  const ExpireReport report = site.expireOn(4);
  EXPECT_EQ(std::tuple(report.expired, report.kept, report.freedBytes), std::tuple(1, 0, size));
  EXPECT_FALSE(logHolds(site, "the body"));
  site.crash();
  EXPECT_EQ(site.fetch(1), "gone");
  EXPECT_EQ(site.offer(article(1, "long.g")), "duplicate");
}

TEST(Expire, AFreshSiteDeletesNothing) {
  ScratchSite site;
  site.offer(article(1, "a.b", "Expires: " + dateOn(1) + "\n"));
  EXPECT_EQ(site.expireOn(9999).kept, 1);
}

TEST(Expire, AnUnreadableExpiresIsNoExpires) {
  ScratchSite site;
  site.setExplist("all x 0-5-30 -");
  site.offer(article(1, "a.b", "Expires: soon\n"));
  EXPECT_EQ(site.expireOn(4).kept, 1);
  EXPECT_EQ(site.expireOn(6).kept, 0);
}

TEST(Expire, ARemovedGroupLosesItsArticlesAndNeverRepeatsANumber) {
  ScratchSite site;
  site.setActive("a.b 0 1 y");
  site.offer(article(1, "a.b"));
  site.setActive("");
  EXPECT_EQ(site.expire().expired, 1);
  site.crash();
  site.setActive("a.b 0 1 y");
  EXPECT_EQ(site.offer(article(2, "a.b")), "accepted a.b:2");
}

TEST(Expire, AQueuedArticleIsHeldUntilItIsSentOrHoldDaysPass) {
  ScratchSite site;
  site.setSys("north:a/all\nsouth:b/all");
  site.setExplist("all x 1 -");
  site.upload(batchOf({article(1, "a.g"), article(2, "b.g")}));
  const std::string first = site.fetch(1);
  ExpireReport report = site.expireOn(2);
  EXPECT_EQ(std::tuple(report.expired, report.held.articles, report.freedBytes), std::tuple(2, 2, 0));
  site.crash();
  EXPECT_EQ(site.fetch(1), "gone");
  const auto [batch, cursor] = site.pull("north");
  EXPECT_EQ(batch, framed(first));
  acknowledge(site.store(), "north", cursor);

  report = site.expireOn(13.9);
  EXPECT_EQ(std::tuple(report.held.articles, report.freedBytes, report.dropped), std::tuple(1, first.size(), 0));
  EXPECT_EQ(site.expireOn(14.1).dropped, 1);
  EXPECT_EQ(std::tuple(site.feed("south").queued, site.feed("south").dropped, site.feed("north").dropped),
            std::tuple(0, 1, 0));
  EXPECT_EQ(site.trace(idOf(2), "").acceptance.value_or(Acceptance{}).sites.at(0).delivery, "dropped");
}

TEST(Expire, AnIdIsForgottenOnlyByTheRealClockAndItsArticleThenStaysTooOld) {
  ScratchSite site;
  site.setExplist("/expired/ x 10 -\nall x 1 -");
  site.upload(batchOf({article(1), datedOn(0.9, article(2))}));
  EXPECT_EQ(site.expire({.nowMs = ScratchSite::kStart + (50 * kMsPerDay)}).forgotten, 0);
  EXPECT_EQ(site.offer(article(1)), "duplicate");
  EXPECT_EQ(site.expireOn(10.5).forgotten, 1);
  EXPECT_TRUE(site.offer(article(1)).starts_with("too-old"));
  EXPECT_EQ(site.offer(article(2)), "duplicate");

  site.setExplist("all x 1 -");
  site.crash();
  EXPECT_TRUE(site.offer(article(1)).starts_with("too-old"));
  EXPECT_TRUE(site.offer(datedOn(0.1, article(3))).starts_with("accepted"));
}

TEST(Expire, ADryRunItemisesAndChangesNothing) {
  ScratchSite site;
  site.upload(batchOf({article(1, "a.one"), article(2, "a.two,b.one"), article(3, "a.one,a.two")}));
  const uint64_t bytes = site.fetch(1).size() + site.fetch(3).size();
  site.setDay(2);
  const uint64_t steps = site.disk.steps();
  const ExpireReport report = site.expire({.dryRun = true, .explist = "# a try\na x 1 @\nall x 9 -"});
  EXPECT_EQ(site.disk.steps(), steps);
  EXPECT_EQ(std::tuple(report.expired, report.archived, report.freedBytes), std::tuple(2, 4, bytes));
  EXPECT_EQ(std::tuple(report.lines[0].line, report.lines[0].loss.links, report.lines[0].loss.freedBytes),
            std::tuple(2, 4, bytes));
  ASSERT_EQ(report.groups.size(), 2);
  EXPECT_EQ(std::tuple(report.groups[1].name, report.groups[1].loss.links, report.groups[1].loss.articles),
            std::tuple("a.two", 2, 1));
  EXPECT_THROW(site.expire({.dryRun = true, .explist = "nonsense"}), BadRequest);
}

TEST(Remove, TakesAnArticleAtOnceAndTheNextRunErasesItsBytes) {
  ScratchSite site;
  site.options.store.segmentBytes = 65536;
  site.setSys("north:all/all");
  site.offer(article(1, "a.b", "", "a secret"));
  offerMany(site, 2, 100, [](uint64_t) { return "a.b"; });
  site.offer(article(200, "a.b", "", "a second secret"));
  EXPECT_TRUE(site.running().expirer.remove(idOf(1), false));
  EXPECT_TRUE(site.running().expirer.remove(idOf(200), true));
  EXPECT_FALSE(site.running().expirer.remove(idOf(999), false));
  site.closeCleanly();
  EXPECT_EQ(site.fetch(1) + site.fetch(200), "goneunknown");
  EXPECT_EQ(site.feed("north").dropped, 2);
  EXPECT_EQ(site.expire().kept, 100);
  site.crash();
  EXPECT_FALSE(logHolds(site, "secret"));
  EXPECT_EQ(site.offer(article(1, "a.b")), "duplicate");
  EXPECT_EQ(site.offer(article(200, "a.b")), "accepted a.b:103 > north");
}

TEST(Archive, CopiesEachLinkBeneathTheRootAndNeverReplacesAnotherArticle) {
  ScratchSite site;
  site.setExplist("a x 1 @\nb x 1 /old/news\nc x 1 =/flat\nall x 1 -");
  site.upload(batchOf({article(1, "a.x,b.y,d.z"), article(2, "c.one"), article(3, "c.two"), article(4, "a.x.1")}));
  const Files expected = {{"a/x/1~", site.fetch(1)},
                          {"old/news/b/y/1", site.fetch(1)},
                          {"flat/1", site.fetch(2)},
                          {"flat/1~3", site.fetch(3)},
                          {"a/x/1/1", site.fetch(4)}};
  site.expireOn(0.5);
  EXPECT_FALSE(site.disk.exists("/archive"));
  EXPECT_EQ(site.expireOn(2).archived, 5);
  site.crash();
  EXPECT_EQ(site.disk.filesUnder("/archive"), expected);
}

TEST(Archive, ALinkWhoseCopyFailsStaysAndTheRunSaysSo) {
  ScratchSite site;
  site.setExplist("a x 1 /blocked\nall x 1 -");
  site.offer(article(1, "a.x,b.y"));
  site.disk.openFolder("/archive")->writeNew("blocked", "");
  const ExpireReport report = site.expireOn(2);
  EXPECT_EQ(std::tuple(report.notArchived, report.kept, report.keptLinks), std::tuple(1, 1, 1));
  EXPECT_TRUE(mentions(report.errors.at(0), "\"blocked\""));
  site.disk.remove("/archive/blocked");
  EXPECT_EQ(site.expire().archived, 1);
}

TEST(Reclaim, BringsASparseLogDownWhileArticlesAreReadAndTaken) {
  ScratchSite site;
  site.options.store.segmentBytes = 65536;
  site.setSys("north:long/all");
  site.setExplist("short x 1 -\nall x 9 -");
  offerMany(site, 1, 1000, [](uint64_t n) { return n % 3 == 0 ? "long.g" : "short.g"; });
  const std::string queue = site.pull("north").first;
  site.setDay(2);
  std::atomic<bool> done = false;
  std::thread other([&] {
    for (uint64_t n = 2000; !done && n < 2200; ++n) {
      EXPECT_TRUE(site.pull("north").first == queue);
      site.offer(article(n, "new.g"));
    }
  });
  const ExpireReport report = site.expire();
  done = true;
  other.join();
  EXPECT_EQ(report.expired, 667);
  EXPECT_LE(site.logBytes(), (site.running().status().live.bytes * 13 / 10) + 65536);
  site.crash();
  EXPECT_TRUE(site.pull("north").first == queue);
}

TEST(Reclaim, ASegmentThatSomeoneElseTookAwayStopsTheStart) {
  ScratchSite site;
  site.options.store.segmentBytes = 65536;
  offerMany(site, 1, 100, [](uint64_t) { return "a.b"; });
  site.closeCleanly();
  site.disk.remove("/store/log/0000000002.log");
  EXPECT_THROW(site.running(), BadData);
  site.disk.create("/store/log/0000000002.log");
  EXPECT_EQ(site.fetch(40), "gone");
}

TEST(Budget, AFullSpoolMeansTryLaterUntilExpireMakesRoom) {
  ScratchSite site;
  site.options.store.budget.maxSpoolBytes = 200'000;
  site.setExplist("all x 1 -");
  EXPECT_THROW(offerMany(site, 1, 150, [](uint64_t) { return "a.b"; }), TryLater);
  EXPECT_TRUE(site.running().status().room.full);
  site.closeCleanly();
  EXPECT_LE(site.logBytes(), 200'000);
  EXPECT_EQ(site.offer(article(1)), "duplicate");
  EXPECT_EQ(site.expire().evicted, 0);
  site.expireOn(2);
  offerMany(site, 1, 150, [](uint64_t) { return "a.b"; });
  EXPECT_TRUE(mentions(site.fetch(150), "a.b:150"));
}

TEST(Budget, UnattendedRunsNeitherExpireNorEvictARemovedGroupWithinItsGrace) {
  ScratchSite site;
  site.setActive("old.g 0 1 y\nnew.g 0 1 y");
  offerMany(site, 1, 100, [](uint64_t n) { return n <= 20 ? "old.g" : "new.g"; });
  site.setDay(30);
  site.setActive("new.g 0 1 y");
  site.crash();
  site.store().setBudget({.maxSpoolBytes = 200'000, .evict = true});
  site.setDay(36.9);
  const ExpireReport report = site.expire({.unattended = true});
  EXPECT_EQ(report.expired, 0);
  EXPECT_GT(report.evicted, 0);
  EXPECT_TRUE(mentions(site.fetch(1), "old.g:1"));
  EXPECT_EQ(site.fetch(21), "gone");
  site.closeCleanly();
  EXPECT_EQ(site.expire({.unattended = true}).expired, 0);
  site.setDay(37.1);
  EXPECT_EQ(site.expire({.unattended = true}).expired, 20);
}

TEST(Budget, ADryRunEvictsUnderAProposedBudgetWhatARealOneThenDoes) {
  ScratchSite site;
  site.options.store.segmentBytes = 65536;
  site.setSys("north:short/all");
  site.setExplist("short x 1 -\nall x 9 -");
  const std::array<std::string, 4> groups = {"short.a", "long.a", "short.a,long.a", "short.b,gone.a"};
  offerMany(site, 1, 200, [&groups](uint64_t n) { return groups.at(n % 4); });
  site.setDay(2);
  const Budget budget{.maxSpoolBytes = 300'000, .evict = true};
  EXPECT_EQ(site.expire({.dryRun = true}).evicted, 0);
  const ExpireReport dry = site.expire({.dryRun = true, .budget = budget});
  site.store().setBudget(budget);
  const ExpireReport real = site.expire();
  const auto counts = [](const ExpireReport& of) {
    return std::tuple(of.expired, of.evicted, of.kept, of.keptLinks, of.held.articles, of.droppedEntries,
                      of.freedBytes);
  };
  EXPECT_GT(real.evicted, 50);
  EXPECT_EQ(counts(dry), counts(real));
  EXPECT_EQ(site.expire().evicted, 0);
}

TEST(Budget, EvictionForDiskSpaceMovesNothingToAnArchiveOnThatDisk) {
  ScratchSite site;
  site.options.archive = "/store/archive";
  site.setExplist("kept x 9 @\nall x 9 -");
  offerMany(site, 1, 100, [](uint64_t n) { return n <= 50 ? "kept.g" : "other.g"; });
  site.store().setBudget({.minFreeBytes = static_cast<uint64_t>(site.store().room().bytes) + (4 << 20), .evict = true});
  const ExpireReport report = site.expireOn(1);
  EXPECT_TRUE(report.archiveSharesDisk);
  EXPECT_GT(report.evicted, 0);
  EXPECT_EQ(std::tuple(report.archived, site.marks("kept.g")), std::tuple(0, "1-50 50"));
}

TEST(Budget, EvictionTakesTheOldestAndNeverOneInsideItsMin) {
  ScratchSite site;
  site.options.store.budget = {.maxSpoolBytes = 200'000, .evict = true};
  site.setExplist("safe x 5-9-9 -\nall x 9 @");
  EXPECT_THROW(offerMany(site, 1, 150, [](uint64_t n) { return n % 2 == 1 ? "safe.g,a.b" : "a.b"; }), TryLater);
  const ExpireReport report = site.expireOn(1);
  ASSERT_GT(report.evicted, 3);
  EXPECT_LT(report.evicted, 20);
  EXPECT_EQ(report.archived, report.evicted);
  EXPECT_EQ(report.kept, site.running().status().live.articles);
  for (uint64_t n = 1; n < 70; ++n) EXPECT_EQ(site.fetch(n) == "gone", n % 2 == 0 && n <= 2 * report.evicted) << n;
  EXPECT_TRUE(site.offer(article(500, "a.b", "", std::string(9000, 'x'))).starts_with("accepted"));
}

}  // namespace
}  // namespace tidings
