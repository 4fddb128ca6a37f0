// A clock that leaps either way, or is wrong from the start.
#include <gtest/gtest.h>

#include <ctime>

#include "support/scratch_site.h"

namespace tidings {
namespace {

std::string dated(uint64_t number, double day) {
  const auto time = static_cast<time_t>((ScratchSite::kStart + static_cast<int64_t>(day * kMsPerDay)) / 1000);
  std::tm parts{};
  std::array<char, 64> text{};
  EXPECT_GT(std::strftime(text.data(), text.size(), "Injection-Date: %d %b %Y %T +0000\n", gmtime_r(&time, &parts)),
            0U);
  return article(number, "misc.test", text.data());
}

class WrongClock : public testing::Test {
 protected:
  WrongClock() {
    site.setExplist("/expired/ x 14 -\nall x 7 -");
    site.offer(dated(1, 0));
  }

  void leap(double days) { site.leapMs = static_cast<int64_t>(days * kMsPerDay); }
  bool leapt() { return site.running().settings.clockGuard().read().leapt(); }
  ExpireReport expireUnattended() { return site.expire({.unattended = true}); }

  void restartOn(double day) {
    site.options.clockOptions.trustedMs = site.running().settings.clockGuard().read().trustedMs;
    site.closeCleanly();
    site.setDay(day);
  }

  ScratchSite site;
};

TEST_F(WrongClock, ALeapAheadExpiresAndForgetsNothingUnasked) {
  leap(365);
  const ExpireReport report = expireUnattended();
  EXPECT_EQ(report.expired + report.forgotten, 0U);
  EXPECT_THROW(site.offer(dated(2, 0)), TryLater);
  EXPECT_TRUE(site.offer(dated(3, -20)).starts_with("too-old"));
  leap(0);
  EXPECT_FALSE(leapt());
  EXPECT_EQ(site.offer(dated(2, 0)), "accepted misc.test:2");
  site.setDay(8);
  EXPECT_EQ(expireUnattended().expired, 2U);
}

TEST_F(WrongClock, AnExpireThatWasAskedForStillForgetsNothing) {
  leap(365);
  site.offer(dated(2, 365));
  leap(380);
  const ExpireReport report = site.expire();
  EXPECT_EQ(report.expired, 2U);
  EXPECT_EQ(report.forgotten, 0U);
  leap(0);
  EXPECT_EQ(site.offer(dated(3, 0)), "accepted misc.test:3");
}

TEST_F(WrongClock, FreshNewsIsTakenAfterADateInTheFutureWasForgotten) {
  leap(365);
  site.running().settings.clockGuard().confirm();
  site.offer(dated(2, 365));
  site.setDay(15);
  EXPECT_EQ(expireUnattended().forgotten, 2U);
  leap(0);
  restartOn(15);
  EXPECT_EQ(site.offer(dated(3, 15)), "accepted misc.test:3");
}

TEST_F(WrongClock, BehindItSaysTryLaterAndArticlesKeepTheirTrueAge) {
  leap(-10);
  EXPECT_THROW(site.offer(dated(2, 0)), TryLater);
  EXPECT_EQ(site.offer(dated(3, -10)), "accepted misc.test:2");
  leap(0);
  EXPECT_EQ(expireUnattended().expired, 0U);
  EXPECT_TRUE(site.offer(dated(4, 2)).starts_with("bad-date"));
}

TEST_F(WrongClock, OneThatWasNeverSetSaysTryLater) {
  site.options.clockOptions.earliestMs = ScratchSite::kStart;
  site.closeCleanly();
  leap(-18'000);
  EXPECT_THROW(site.offer(dated(2, 0)), TryLater);
  EXPECT_THROW(site.offer(dated(3, -18'000)), TryLater);  // it would be decades old once the clock is set
}

TEST_F(WrongClock, AnArticleThatIsPutOffHoldsUpNoOther) {
  restartOn(10);
  EXPECT_THROW(site.upload(batchOf({dated(2, 9), dated(3, -5), dated(4, 9)})), TryLater);
  EXPECT_TRUE(site.offer(dated(2, 9)).starts_with("duplicate"));
  EXPECT_TRUE(site.offer(dated(4, 9)).starts_with("duplicate"));
  EXPECT_FALSE(site.running().intake.claims().claim(site.running().store.hashOf(idOf(3)), 1, 1000));
}

TEST_F(WrongClock, AShortStopIsBelievedAndALongOneOnceFreshNewsAgrees) {
  const Origin neighbour{.peer = "north"};
  restartOn(0.9);
  EXPECT_FALSE(leapt());
  restartOn(30);
  EXPECT_EQ(expireUnattended().expired, 0U);
  for (uint64_t number = 10; number < 19; ++number) site.offer(dated(number, 29.9), neighbour);
  site.offer(dated(19, 20), neighbour);
  for (uint64_t number = 20; number < 40; ++number) site.offer(dated(number, 30));
  for (uint64_t number = 40; number < 49; ++number) site.offer(dated(number, 29.9), neighbour);
  EXPECT_TRUE(leapt());
  site.offer(dated(49, 29.9), neighbour);
  EXPECT_FALSE(leapt());
  EXPECT_EQ(expireUnattended().expired, 1U);
}

}  // namespace
}  // namespace tidings
