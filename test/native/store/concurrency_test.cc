// Every kind of work at once. It tells most under ThreadSanitizer.
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <future>

#include "article/cancel_lock.h"
#include "nntp/receiver.h"
#include "query/group_controls.h"
#include "query/trace.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

constexpr uint64_t kSharedArticles = 600;

// Each tenth cancels the one before it.
std::string sharedArticle(uint64_t number) {
  const std::string extra = number % 10 == 9 ? "Supersedes: " + idOf(number - 1) + "\nCancel-Key: sha1:k\n"
                                             : "Cancel-Lock: " + lockFor("sha1:k") + "\n";
  return article(number, number % 2 == 0 ? "keep.g" : "keep.g,drop.g", extra, std::string(300, 'x') + "\n");
}

uint64_t uploadAll(ScratchSite& site, uint64_t stride) {
  uint64_t accepted = 0;
  for (uint64_t first = 0; first < kSharedArticles; first += 10) {
    std::vector<std::string> texts;
    for (uint64_t i = first; i < first + 10; ++i) texts.push_back(sharedArticle(i * stride % kSharedArticles));
    for (const std::string& line : site.upload(batchOf(texts))) accepted += line.starts_with("accepted") ? 1 : 0;
  }
  return accepted;
}

uint64_t streamAll(RunningSite& site) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  Wire near(ends[0], std::chrono::minutes(1));
  Wire far(ends[1], std::chrono::minutes(1));
  auto serving = std::async(std::launch::async, [&] {
    while (near.awaitLine() != "QUIT") receive(site.store, site.intake, near, {1, "peer:far", "far"}, 1);
  });
  uint64_t accepted = 0;
  for (uint64_t number = kSharedArticles; number-- > 0; far.in.dropLine()) {
    far.out += "TAKETHIS " + idOf(number) + "\r\n";
    appendBlock(far.out, sharedArticle(number));
    accepted += far.awaitLine().starts_with("239") ? 1 : 0;
  }
  far.out += "QUIT\r\n";
  far.send(0);
  serving.get();
  return accepted;
}

TEST(Concurrency, EachArticleIsTakenOnceWhateverElseGoesOn) {
  ScratchSite site;
  site.options.store = {.segmentBytes = 16384, .checkpointBytes = 30000};
  site.options.spoolTree = "/tree";
  site.options.live.filters =
      std::make_shared<Filters>(std::vector<FilterRule>{{"f", "flood", false, "all", 5, "", "", 9}});
  site.setActive("keep.g 0 1 y\ndrop.g 0 1 y\n");
  site.setSys("north:all/all");
  site.setExplist("keep x 99 -\nall x 0 -");
  std::atomic<bool> done = false;
  const auto meanwhile = [&done](auto work) {
    return std::async(std::launch::async, [&done, work] {
      for (; !done; std::this_thread::sleep_for(std::chrono::milliseconds(2))) work();
    });
  };
  const auto pull = [&] {
    const auto [batch, cursor] = site.pull("north");
    if (!cursor.empty()) acknowledge(site.store(), "north", cursor);
  };
  std::array others = {meanwhile(pull), meanwhile([&] { site.setSys("north:all/all"); }),
                       meanwhile([&] { site.expire({.nowMs = site.nowMs + 5000}); }), meanwhile([&] {
                         site.trace(idOf(8), "");
                         findGroupControls(site.store(), 1);
                       })};
  std::array senders = {std::async(std::launch::async, uploadAll, std::ref(site), 1),
                        std::async(std::launch::async, uploadAll, std::ref(site), 7),
                        std::async(std::launch::async, streamAll, std::ref(site.running()))};
  for (const auto& sender : senders) sender.wait();
  done = true;
  for (auto& other : others) other.get();

  pull();
  EXPECT_EQ(senders[0].get() + senders[1].get() + senders[2].get(), kSharedArticles);
  EXPECT_EQ(site.feed("north").sent + site.feed("north").dropped, kSharedArticles);
  site.crash();
  for (uint64_t n = 0; n < kSharedArticles; ++n) ASSERT_EQ(site.fetch(n) == "gone", n % 10 == 8) << n;
}

}  // namespace
}  // namespace tidings
