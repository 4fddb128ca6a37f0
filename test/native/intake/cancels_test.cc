#include <gtest/gtest.h>

#include "article/cancel_lock.h"
#include "query/trace.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

std::string keyOf(uint64_t number) { return "sha256:key" + std::to_string(number); }
std::string locked(uint64_t number) { return article(number, "a.b", "Cancel-Lock: " + lockFor(keyOf(number)) + "\n"); }

std::string cancel(uint64_t number, uint64_t target, const std::string& keys) {
  return article(number, "a.b", "Control: cancel " + idOf(target) + "\nCancel-Key: " + keys + "\n");
}

std::string noteOn(ScratchSite& site, uint64_t number) {
  return site.trace(idOf(number), "").acceptance.value_or(Acceptance{}).note;
}

TEST(CancelLock, AgreesWithTheExamplesOfRfc8315) {
  EXPECT_EQ(lockFor("sha256:qv1VXHYiCGjkX/N1nhfYKcAeUn8bCVhrWhoKuBSnpMA="),
            "sha256:s/pmK/3grrz++29ce2/mQydzJuc7iqHn1nqcJiQTPMc=");
  EXPECT_EQ(lockFor("sha256:yM0ep490Fzt83CLYYAytm3S2HasHhYG4LAeAlmuSEys="),
            "sha256:NSBTz7BfcQFTCen+U4lQ0VS8VIlZao2b8mxD/xJaaeE=");
  const auto opens = [](std::string_view keys, std::string_view locks) {
    return opensAny(printsOfKeys({}, keys), printsOfLocks({}, locks));
  };
  EXPECT_TRUE(opens("ShA1:aaaBBBcccDDDeeeFFF", "sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4="));
  EXPECT_TRUE(opens("md5:x (a (b\\))) sha1:aaaBBBcccDDDeeeFFF(c)", "sha256:y\n\tSHA1:bNXHc6ohSmeHaRHHW56BIWZJt+4="));
  EXPECT_FALSE(opens("sha256:aaaBBBcccDDDeeeFFF", "sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4="));
  EXPECT_FALSE(opens("sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4=", "sha1:bNXHc6ohSmeHaRHHW56BIWZJt+4="));
  EXPECT_FALSE(opens("md5:x sha1: (", "md5:x sha1: ("));
}

// Each order, in one upload or apart, and with a crash or a clean stop between any two.
TEST(Cancels, HaveTheSameEffectInAnyOrder) {
  std::vector<std::string> texts = {locked(1), locked(2), article(3, "a.b"), cancel(11, 1, "sha1:wrong " + keyOf(1)),
                                    cancel(12, 2, keyOf(1))};
  std::ranges::sort(texts);
  unsigned way = 0;
  for (bool more = true; more; more = std::ranges::next_permutation(texts).found, ++way) {
    ScratchSite site;
    site.setActive("a.b 0 1 y\n");
    site.setSys("north:all/all");
    if (way % 3 == 0) site.upload(batchOf(texts));
    for (size_t i = 0; way % 3 != 0 && i < texts.size(); ++i) {
      ASSERT_TRUE(site.offer(texts[i]).starts_with("accepted"));
      way % 3 == 1 ? site.crash() : site.closeCleanly();
    }
    const std::string queue = site.pull("north").first;
    ASSERT_EQ(site.fetch(1), "gone") << way;
    ASSERT_FALSE(mentions(queue, "Message-ID: " + idOf(1)));
    ASSERT_EQ(site.feed("north").queued, 4);
    ASSERT_TRUE(site.marks("a.b").ends_with("-3 2"));
    ASSERT_EQ(site.offer(locked(1)), "duplicate");
  }
}

TEST(Cancels, FollowTheSetting) {
  const std::string forged = article(11, "a.b", "Control: cancel " + idOf(1) + "\n");
  const std::string early = article(12, "a.b", "Supersedes: " + idOf(2) + "\n");
  for (const Cancels mode : {Cancels::locked, Cancels::all, Cancels::none}) {
    ScratchSite site;
    site.options.live.cancels = mode;
    site.upload(batchOf({locked(1), locked(3), forged, early,
                         article(13, "a.b", "Supersedes: " + idOf(3) + "\nCancel-Key: " + keyOf(3) + "\n")}));
    site.crash();
    EXPECT_EQ(site.fetch(1) == "gone", mode == Cancels::all);
    EXPECT_EQ(site.offer(locked(2)) == "duplicate", mode == Cancels::all);
    EXPECT_EQ(site.fetch(3) == "gone", mode != Cancels::none);
    EXPECT_TRUE(site.fetch(13).starts_with("Xref: here.example a.b:4"));
    EXPECT_EQ(noteOn(site, 11).ends_with("and was obeyed"), mode == Cancels::all);
  }
}

TEST(Cancels, AreNotObeyedInAnImportOrWhenSalvaged) {
  ScratchSite site;
  site.offer(locked(1));
  site.offer(cancel(11, 1, keyOf(1)), {1, "test", "", true, ImportMode{}});
  site.upload("#! rnews 9999\n" + article(5) + framed(cancel(12, 1, keyOf(1))));
  EXPECT_TRUE(mentions(noteOn(site, 12), "salvaged"));
  EXPECT_NE(site.fetch(1), "gone");
}

TEST(Cancels, LeaveTheSpoolTree) {
  ScratchSite site;
  site.options.spoolTree = "/tree";
  site.offer(locked(1));
  site.running().tree->awaitComplete();
  ASSERT_TRUE(site.disk.filesUnder("/tree").contains("a/b/1"));
  site.offer(cancel(11, 1, keyOf(1)));
  site.running().tree->awaitComplete();
  EXPECT_FALSE(site.disk.filesUnder("/tree").contains("a/b/1"));
}

TEST(EarlyKeys, AreBoundedInCountAndAge) {
  EarlyKeys keys;
  const auto opens = [&keys](uint64_t target, uint64_t lock, int64_t nowMs = 0) {
    return keys.open({target, 0}, std::array{lock}, nowMs);
  };
  for (uint64_t lock = 0; lock <= EarlyKeys::kMostForOne; ++lock) keys.add({{1, 0}, lock, 0});
  EXPECT_FALSE(opens(1, 0));
  EXPECT_TRUE(opens(1, 1, EarlyKeys::kKeptMs));
  EXPECT_FALSE(opens(1, 1, EarlyKeys::kKeptMs + 1));
  EXPECT_FALSE(keys.open({1, 1}, std::array<uint64_t, 1>{1}, 0));
  for (uint64_t target = 2; target < EarlyKeys::kMost + 10; ++target) keys.add({{target, 0}, 7, 0});
  EXPECT_EQ(keys.size(), EarlyKeys::kMost);
  EXPECT_FALSE(keys.awaits({1, 0}));
  keys.add({{1, 0}, 7, EarlyKeys::kKeptMs + 1});
  EXPECT_EQ(keys.size(), 1);
  keys.add({{2, 0}, 7, INT64_MIN});
  EXPECT_FALSE(opens(2, 7, INT64_MAX));
}

}  // namespace
}  // namespace tidings
