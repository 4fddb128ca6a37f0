// A standby that is given the site's log, a piece at a time, has the site's catalog.
#include <gtest/gtest.h>

#include "bucket/bucket_site.h"
#include "store/cursor.h"

namespace tidings {
namespace {

std::string catalogOf(Store& store) {
  std::string text;
  const auto add = [&text](auto... numbers) { ((text += std::to_string(numbers) + " "), ...); };
  Cursor::ofHistory(store).forEach([&](const ReadView& view, const Found& found) {
    if (found->state == State::forgotten) return true;  // each drops those at its own checkpoints
    add(found.sequence(), static_cast<int>(found->state), found->position.segment, found->position.offset);
    for (const Link& link : found.links()) add(link.group(), link.number(), link.gone());
    for (uint32_t id = 0; id < view.feedCount(); ++id) add(view.isQueued(id, found));
    text += "\n";
    return true;
  });
  store.read([&](const ReadView& view) {
    for (uint32_t id = 0; id < view.groups().size(); ++id) {
      const Group& group = view.groups()[id];
      text.append(view.groups().name(id)).append(" " + group.flag + " ");
      add(group.low(), group.high, group.articles.count());
    }
    add(view.totals().nextSequence, view.live().bytes, view.sysRevision(), view.activeRevision());
  });
  return text;
}

struct SiteAndStandby {
  SiteAndStandby() {
    site.setSys("ME:all\nfar:all\n");
    standby.options.store.copy.refusal = "this is a standby";
    standby.disk.useObjects(site.bucket);
    for (const char* folder : {"/store", "/store/log"}) standby.disk.makeFolder(folder);
    standby.disk.syncFolder("/store/..");
    writeDurably(standby.disk, "/store/identity", site.disk.contents("/store/identity"));
    copyFrom(1);
    standby.store();
  }

  Position copyFrom(uint32_t first) {
    const LogCut cut = site.copy().cut();
    for (const auto& [number, file] : cut.segments) {
      const std::string path = segmentPath(number);
      if (number >= first) writeDurably(standby.disk, path, site.disk.contents(path).substr(0, file.bytes));
    }
    return cut.position;
  }

  void follow() { LogMirror(standby.store()).applyUpTo(copyFrom(standby.store().end().segment)); }

  BucketSite site{8192};
  FilledSite standby{8192};
};

TEST(LogMirror, GivesTheCatalogOfTheSiteThroughCrashesOfEither) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    std::mt19937 random(seed);
    SiteAndStandby both;
    auto& [site, standby] = both;
    for (int step = 0; step < 40; ++step) {
      const auto choice = random() % 8;
      if (choice <= 2) site.fill(1 + (random() % 8), 700);
      if (choice == 3) site.running().expirer.remove(idOf(random() % site.next), random() % 2 == 0);
      if (choice == 4) site.setSys("ME:all\nfar:all\nnear" + std::to_string(step % 3) + ":odd\n");
      if (choice == 5) site.setActive("odd.g 0 1 y\neven.g 0 1 y\ng" + std::to_string(step) + " 70 1 m\n");
      if (choice == 6) site.crash();
      if (choice == 7) standby.crash(SimulatedDisk::Loss::atRandom, seed);
      both.follow();
      ASSERT_EQ(catalogOf(standby.store()), catalogOf(site.store())) << "seed " << seed << ", step " << step;
    }
    for (uint64_t number = 1; number < site.next; ++number) EXPECT_EQ(standby.fetch(number), site.fetch(number));
    EXPECT_THROW(standby.offer(article(1000, "odd.g")), TryLater);
    EXPECT_EQ(standby.firstFlaw(), "");
  }
}

TEST(LogMirror, StopsAtADamagedRecord) {
  SiteAndStandby both;
  both.site.fill(3, 700);
  const Position end = both.copyFrom(1);
  both.standby.flip(segmentPath(1), end.offset - 200);
  EXPECT_THROW(LogMirror(both.standby.store()).applyUpTo(end), BadData);
  EXPECT_EQ(both.standby.fetch(2), both.site.fetch(2));
  EXPECT_EQ(both.standby.fetch(3), "unknown");
}

TEST(LogMirror, TakesACompressedCopyForItsOwnFileWhereverThePowerIsCut) {
  for (unsigned step = 1;; ++step) {
    SiteAndStandby both;
    auto& [site, standby] = both;
    site.fill(12, 700);
    both.follow();
    site.compact();
    standby.texts = site.texts;
    const uint64_t cut = standby.disk.steps() + step;
    standby.disk.cutPowerAt(cut);
    try {
      LogMirror(standby.store()).replaceByStub(site.put(1));
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): that is the cut
    }
    const bool uncut = standby.disk.steps() < cut;
    EXPECT_TRUE(!uncut || !standby.disk.exists(segmentPath(1)));
    standby.crash(SimulatedDisk::Loss::atRandom, step);
    ASSERT_EQ(standby.changed(), kNone) << step;
    ASSERT_EQ(standby.firstFlaw(), "") << step;
    if (uncut) return;
  }
}

}  // namespace
}  // namespace tidings
