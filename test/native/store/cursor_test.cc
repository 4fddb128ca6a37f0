// The store's cursors, followers and transactions.
#include <gtest/gtest.h>

#include <future>

#include "store/follower.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

using Numbers = std::vector<uint64_t>;

Numbers upTo(uint64_t first, uint64_t last, uint64_t stride = 1) {
  Numbers numbers;
  for (uint64_t number = first; number <= last; number += stride) numbers.push_back(number);
  return numbers;
}

// Odd articles go to odd.g, and are queued for north.
void fillAlternately(ScratchSite& site, uint64_t count) {
  site.setSys("north:odd/all");
  std::vector<std::string> texts;
  for (const uint64_t number : upTo(1, count)) texts.push_back(article(number, number % 2 == 1 ? "odd.g" : "even.g"));
  site.upload(batchOf(texts));
}

Numbers sequencesOf(Cursor cursor) {
  Numbers seen;
  cursor.forEach([&seen](const ReadView& /*view*/, const Found& found) {
    seen.push_back(found.sequence());
    return true;
  });
  return seen;
}

// An entry of history that is not durable until someone asks.
void rememberAhead(Store& store, uint64_t number) {
  store.writeAhead([&](Transaction& transaction) {
    transaction.remember(std::array{Remembered{transaction.totals().nextSequence, store.hashOf(idOf(number)), 1}});
  });
}

TEST(Cursor, WalksHistoryAFeedAndAGroupAcrossItsSteps) {
  constexpr uint64_t kCount = (2 * Cursor::kStepEntries) + 10;
  ScratchSite site;
  fillAlternately(site, kCount);
  Store& store = site.store();
  const uint32_t even = store.read([](const ReadView& view) { return view.groups().findActive("even.g").value_or(0); });
  EXPECT_EQ(sequencesOf(Cursor::ofHistory(store)), upTo(1, kCount));
  EXPECT_EQ(sequencesOf(Cursor::ofHistory(store, 5, 8)), upTo(5, 7));
  EXPECT_EQ(sequencesOf(Cursor::ofFeed(store, 0)), upTo(1, kCount, 2));
  EXPECT_EQ(sequencesOf(Cursor::ofGroup(store, even, 0, UINT64_MAX)), upTo(2, kCount, 2));
  EXPECT_EQ(sequencesOf(Cursor::ofGroup(store, even, 2, 4)), (Numbers{4, 6}));
  EXPECT_EQ(sequencesOf(Cursor::ofGroup(store, even, 9, 3)), Numbers{});
  EXPECT_EQ(sequencesOf(Cursor::ofHistory(store, kCount + 5)), Numbers{});
}

TEST(Cursor, GoesOnFromTheEntryThatWasDeclinedAndLeavesOutLaterOnes) {
  ScratchSite site;
  fillAlternately(site, 6);
  Cursor cursor = Cursor::ofHistory(site.store());
  cursor.forEach([](const ReadView& /*view*/, const Found& found) { return found.sequence() < 4; });
  EXPECT_EQ(cursor.position(), 4U);
  site.offer(article(7));
  site.running().expirer.remove(idOf(5), false);
  std::vector<std::string> ids;
  for (const ArticleRecord& record : cursor.nextArticles([](const ReadView&, const Found&) { return true; }))
    ids.emplace_back(findMessageId(record.article));
  EXPECT_EQ(ids, (std::vector{idOf(4), idOf(6)}));
  EXPECT_TRUE(cursor.done());
}

TEST(Follower, NeverPassesWhatAPowerCutCouldTakeBack) {
  ScratchSite site;
  fillAlternately(site, 2);
  site.store().checkpoint();
  rememberAhead(site.store(), 3);
  const auto any = [](const ReadView& /*view*/, const Found& /*found*/) { return true; };
  Follower follower(site.store(), 1);
  follower.step(any);
  EXPECT_EQ(follower.position(), 3U);
  EXPECT_TRUE(follower.aheadOfDisk());
  site.store().awaitDurable();
  follower.step(any);
  EXPECT_EQ(follower.position(), 4U);
  EXPECT_FALSE(follower.aheadOfDisk());
}

TEST(Follower, WakesForAnArticleAndWhenItIsTold) {
  ScratchSite site;
  Follower follower(site.store(), 1);
  follower.wake();
  follower.wait(std::chrono::hours(1));
  auto waiting = std::async(std::launch::async, [&follower] { follower.wait(std::chrono::hours(1)); });
  site.offer(article(1));
  waiting.get();
  follower.step([](const ReadView& /*view*/, const Found& /*found*/) { return true; });
  EXPECT_EQ(follower.position(), 2U);
}

TEST(ReadView, WhatItAnswersSurvivesAPowerCut) {
  ScratchSite site;
  const auto remembered = [&site] {
    return site.store().read([](const ReadView& view) { return view.rememberedIds(); });
  };
  rememberAhead(site.store(), 1);
  site.crash();
  EXPECT_EQ(remembered(), 0U);
  rememberAhead(site.store(), 1);
  EXPECT_EQ(remembered(), 1U);
  site.crash();
  EXPECT_EQ(remembered(), 1U);
}

TEST(Transaction, DamageThatAReaderMetIsStillReportedAfterACrash) {
  ScratchSite site;
  site.offer(article(1));
  site.store().checkpoint();
  const std::string path = "/store/log/0000000001.log";
  std::string bytes = site.disk.contents(path);
  bytes.at(bytes.find(idOf(1))) ^= 1;
  site.disk.overwrite(path, bytes);
  EXPECT_EQ(site.fetch(1), "gone");
  const std::vector<std::string> problems = site.running().status().problems;
  ASSERT_EQ(problems.size(), 1U);
  site.crash();
  EXPECT_EQ(site.running().status().problems, problems);
}

}  // namespace
}  // namespace tidings
