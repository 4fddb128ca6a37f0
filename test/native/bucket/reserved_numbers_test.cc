// A site gives no number that whoever takes over from its latest manifest could give.
#include <gtest/gtest.h>

#include "bucket/bucket_site.h"
#include "store/repair.h"

namespace tidings {
namespace {

struct ReservingSite : BucketSite {
  explicit ReservingSite(uint64_t count) : BucketSite(1 << 20) {
    options.store.copy.reservedNumbers = count;
    options.store.copy.patience = std::chrono::milliseconds(0);
  }

  void reserve() {
    copy().cut();
    copy().confirmCut();
  }

  // Returns how many it took before it said "try later".
  uint64_t exhaust(const std::string& group) {
    for (uint64_t count = 0; count < 1000; ++count) {
      try {
        offer(article(next++, group));
      } catch (const TryLater&) {
        return count;
      }
    }
    return UINT64_MAX;
  }
};

TEST(ReservedNumbers, AreGivenOnlyOnceAManifestNamesThem) {
  ReservingSite site(5);
  EXPECT_EQ(site.exhaust("a.g"), 0);
  site.copy().cut();
  EXPECT_EQ(site.exhaust("a.g"), 0);
  site.copy().confirmCut();
  EXPECT_EQ(site.exhaust("a.g"), 5);
  EXPECT_EQ(site.copy().numbersLeft(), 0);
  EXPECT_EQ(site.exhaust("new.g"), 5);
  EXPECT_THROW(site.offer(article(900, "other.g,a.g")), TryLater);
  site.reserve();
  EXPECT_EQ(site.offer(article(900, "other.g,a.g")), "accepted a.g:6 other.g:1");
}

TEST(ReservedNumbers, ARestartGivesNoFreshReserve) {
  ReservingSite site(5);
  site.reserve();
  site.fill(4);
  site.reserve();
  site.fill(2);
  site.crash();
  EXPECT_EQ(site.exhaust("odd.g"), 4);
  site.closeCleanly();
  EXPECT_EQ(site.exhaust("odd.g"), 0);
  EXPECT_EQ(site.exhaust("new.g"), 5);
  site.closeCleanly();
  site.flip("/store/reserved-numbers", 40);
  EXPECT_EQ(site.exhaust("even.g"), 0);
}

// The manifest with the lower count may be stored, though the site never hears so.
TEST(ReservedNumbers, ALowerCountHoldsBeforeItsManifestIsWritten) {
  for (unsigned step = 1;; ++step) {
    ReservingSite site(50);
    site.reserve();
    site.fill(4);
    site.closeCleanly();
    site.options.store.copy.reservedNumbers = 3;
    site.store().checkpoint();
    site.disk.cutPowerAt(site.disk.steps() + step);
    bool mayBeNamed = true;
    try {
      site.copy().cut();
    } catch (const TryLater&) {
      mayBeNamed = false;
    }
    site.crash();
    site.options.store.copy.reservedNumbers = 50;
    if (!mayBeNamed) continue;
    EXPECT_GT(step, 2);
    EXPECT_LE(site.exhaust("odd.g"), 3);
    EXPECT_EQ(site.exhaust("new.g"), 3);
    return;
  }
}

TEST(ReservedNumbers, WhoeverTakesOverStartsAboveThemInNewGroupsToo) {
  ReservingSite site(5);
  site.reserve();
  site.fill(4);
  site.closeCleanly();
  skipNumbers(site.disk, "/store", 5);
  EXPECT_EQ(site.exhaust("odd.g"), 0);
  site.reserve();
  EXPECT_EQ(site.offer(article(900, "odd.g,new.g")), "accepted new.g:6 odd.g:8");
  EXPECT_EQ(site.exhaust("newer.g"), 5);
}

TEST(ReservedNumbers, AnArticleThatWaitsForThemIsCountedOnceByAFilter) {
  ReservingSite site(5);
  FilterRule rate;
  rate.name = rate.kind = "rate";
  rate.refuses = true;
  rate.per = "from";
  rate.groups = "all";
  rate.limit = rate.minutes = 1;
  site.options.live.filters = std::make_shared<Filters>(std::vector{rate});
  site.options.store.copy.patience = std::chrono::seconds(30);
  LogCopy copy = site.copy();
  std::thread server([&copy] {
    while (!copy.outlook().awaited) std::this_thread::yield();
    copy.cut();
    copy.confirmCut();
  });
  EXPECT_EQ(site.offer(article(1)), "accepted misc.test:1");
  server.join();
  EXPECT_TRUE(site.offer(article(2)).starts_with("filtered"));
}

}  // namespace
}  // namespace tidings
