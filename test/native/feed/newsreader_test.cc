#include "nntp/newsreader.h"

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <random>

#include "nntp/column.h"
#include "query/overview.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

// All the replies to some commands that the core answers.
std::string ask(RunningSite& site, const std::string& commands) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  auto serving = std::async(std::launch::async, [&] {
    Wire near(ends[0], std::chrono::minutes(1));
    ReaderPlace place;
    std::atomic<bool> recalled = false;
    while (near.awaitLine() != "QUIT") serveReader(site.store, site.overviews, near, place, recalled);
  });
  const std::string all = commands + "QUIT\r\n";
  send(ends[1], all.data(), all.size(), 0);
  std::string replies;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = recv(ends[1], piece.data(), piece.size(), 0)) > 0;)
    replies.append(piece.data(), static_cast<size_t>(count));
  close(ends[1]);
  serving.get();
  std::erase(replies, '\r');
  return replies;
}

// What follows the status line of a list.
std::string listIn(const std::string& replies) {
  return replies.substr(replies.find('\n', replies.find("follow")) + 1);
}

std::string overviewOf(std::string_view text) {
  std::string overview;
  appendOverview(overview, text);
  return overview;
}

TEST(Overview, CountsAsTheWireWouldAndHoldsNoSeparator) {
  EXPECT_EQ(overviewOf("subject: a\tb\n c\nSubject: no\nFrom:\nXref: s g:1\n\none\ntwo"),
            "a b c\t\t\t\t\t63\t2\tXref: s g:1");
  EXPECT_EQ(overviewOf(std::string_view("Date: a\0\rb\n", 11)), "\t\ta  b\t\t\t12\t0\tXref: ");
  EXPECT_EQ(overviewOf("From: a\n\n" + std::string(1000, '\n')), "\ta\t\t\t\t2011\t1000\tXref: ");
}

TEST(OverviewCache, GivesBackOnlyWhatWasPutInAndStaysWithinItsLimit) {
  const auto textOf = [](uint64_t sequence) {
    return std::string(sequence * 37 % 700, 'x') + std::to_string(sequence);
  };
  for (const size_t limit : {0UL, 100UL, 5000UL, 100'000UL}) {
    OverviewCache cache(limit);
    std::mt19937 random(1);
    for (int step = 0; step < 20'000; ++step) {
      const uint64_t sequence = 1 + (random() % 400);
      std::string found;
      if (cache.copy({&sequence, 1}, std::nullopt, found, SIZE_MAX) == 0) cache.add(sequence, textOf(sequence));
      ASSERT_TRUE(found.empty() || found == textOf(sequence) + "\n") << limit << " " << step;
    }
    EXPECT_LE(cache.statistics().bytes, limit);
    EXPECT_EQ(cache.statistics().hits > 0, limit > 0);
  }
}

// Article n has the number n in the group, if it is in it.
void fill(ScratchSite& site, uint64_t count) {
  site.setActive("a.g 0 1 y\nb.g 0 1 y\n");
  std::vector<std::string> texts;
  for (uint64_t number = 1; number <= count; ++number) {
    const std::string references(number % 100 == 0 ? 9000 : number % 300, 'r');
    texts.push_back(article(number, "a.g", "References: " + references + "\n"));
    texts.push_back(article(count + number, "b.g", "", std::string(number % 7 * 1000, 'b')));
  }
  site.upload(batchOf(texts));
}

TEST(Newsreader, ListsAreTheSameWhateverIsCachedAndWhoeverElseAsks) {
  constexpr uint64_t kCount = 1000;
  for (const size_t limit : {0UL, 40'000UL, 4'000'000UL}) {
    ScratchSite site;
    site.options.overviewCacheBytes = limit;
    fill(site, kCount);
    const auto compare = [&](const std::string& command, const std::string& field, uint64_t from, uint64_t to) {
      std::string wanted;
      for (uint64_t number = from; number <= to; ++number)
        wanted += lineOf(kEveryGroup, number, site.fetch(number), {field, ""});
      const std::string range = " " + std::to_string(from) + "-" + std::to_string(to);
      const std::string replies = ask(site.running(), "GROUP a.g\r\n" + command + range + "\r\n");
      return listIn(replies) == replaced(wanted, "\r", "") + ".\n";
    };
    EXPECT_TRUE(compare("OVER", ":overview", 300, 310));
    std::array readers = {std::async(std::launch::async, compare, "OVER", ":overview", 1, kCount),
                          std::async(std::launch::async, compare, "HDR References", "References", 200, kCount),
                          std::async(std::launch::async, compare, "HDR Path", "Path", 1, 700)};
    for (auto& reader : readers) EXPECT_TRUE(reader.get()) << limit;
    EXPECT_TRUE(compare("OVER", ":overview", 1, kCount));
  }
}

bool isKept(ScratchSite& site, uint64_t number) {
  const uint64_t sequence = findArticle(site.store(), idOf(number)).value_or(0);
  return site.running().overviews.countMissing({&sequence, 1}) == 0;
}

void awaitKept(ScratchSite& site, uint64_t number) {
  const SteadyTime end = steadyNow() + std::chrono::minutes(1);
  while (!isKept(site, number) && steadyNow() < end) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  ASSERT_TRUE(isKept(site, number)) << number;
}

TEST(OverviewFollower, MakesThoseOfTheNewestShortArticlesWhileReadersAreExpected) {
  ScratchSite site;
  site.options.overviewCacheBytes = 200'000;
  fill(site, 1000);
  EXPECT_EQ(site.running().overviews.statistics().bytes, 0);
  site.running().overviewFollower.expectReaders(true);
  awaitKept(site, 2000);
  EXPECT_FALSE(isKept(site, 1));
  const std::string large(OverviewFollower::kLongestArticle, 'x');
  site.upload(batchOf({article(3001, "a.g", "", large), article(3002, "a.g")}));
  awaitKept(site, 3002);
  EXPECT_FALSE(isKept(site, 3001));
  const std::string wanted = lineOf(kEveryGroup, 1001, site.fetch(3001), {":overview", ""}) +
                             lineOf(kEveryGroup, 1002, site.fetch(3002), {":overview", ""}) + ".\n";
  EXPECT_EQ(listIn(ask(site.running(), "GROUP a.g\r\nOVER 1001-\r\n")), replaced(wanted, "\r", ""));
  EXPECT_EQ(site.running().overviews.statistics().misses, 1);
  site.closeCleanly();
}

TEST(Newsreader, ACachedOverviewGoesWithItsArticle) {
  ScratchSite site;
  site.setActive("a.g 0 1 y\n");
  site.setSys("north:all/all");
  site.upload(batchOf({article(1, "a.g"), article(2, "a.g", "", "rot\n"), article(3, "a.g")}));
  const auto ids = [&site] {
    const std::string replies = ask(site.running(), "GROUP a.g\r\nXHDR Message-ID 1-\r\n");
    return listIn(replies);
  };
  EXPECT_EQ(ids(), "1 " + idOf(1) + "\n2 " + idOf(2) + "\n3 " + idOf(3) + "\n.\n");
  for (const auto& [name, bytes] : site.disk.filesUnder("/store/log"))
    site.disk.overwrite("/store/log/" + name, replaced(bytes, "rot\n", "ROT\n"));
  EXPECT_EQ(site.fetch(2), "gone");
  EXPECT_EQ(ids(), "1 " + idOf(1) + "\n3 " + idOf(3) + "\n.\n");
  site.setExplist("all x 1 -");
  site.expireOn(2);
  EXPECT_EQ(site.feed("north").queued, 2);  // so they are held, and their bytes are still there
  EXPECT_EQ(ids(), ".\n");
}

}  // namespace
}  // namespace tidings
