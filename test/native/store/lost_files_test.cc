// Files of the store that are removed, cut or rotten, while it is closed and while it is open.
#include <gtest/gtest.h>

#include <cstdlib>

#include "store/repair.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

using Loss = SimulatedDisk::Loss;

// Keeps what the site has said, to hold it to that later.
class LostFiles : public testing::Test {
 protected:
  LostFiles() { begin(); }

  void begin() {
    site = std::make_unique<ScratchSite>();
    site->options.store.segmentBytes = 8192;
    site->setSys("north:all/all");
    site->store().checkpoint();
    links.clear();
    accepted.clear();
  }

  // Groups keep appearing, so that their own records get lost too.
  void offer(uint64_t count) {
    for (; count > 0; --count, ++next) {
      const std::string group = "misc.g" + std::to_string(next % 2 == 0 ? 0 : next / 8 % 5);
      const std::string line = site->offer(article(next, group, "", std::string(600, 'x')));
      ASSERT_TRUE(line.starts_with("accepted")) << line;
      ASSERT_TRUE(links.insert(line).second) << line << " was given before";
      accepted.push_back(next);
    }
  }

  [[nodiscard]] std::string segment(ptrdiff_t fromEnd) const {
    const std::vector<std::string> names = site->disk.list("/store/log");
    return "/store/log/" + *(names.end() - 1 - fromEnd);
  }

  void cut(const std::string& path, size_t size) const {
    site->disk.overwrite(path, site->disk.contents(path).substr(0, size));
  }

  [[nodiscard]] std::string problems() const {
    std::string all;
    for (const std::string& problem : site->running().status().problems) all += problem + "\n";
    return all;
  }

  [[nodiscard]] std::string refusal() const {
    try {
      site->running();
      return "";
    } catch (const BadData& error) {
      return error.what();
    }
  }

  [[nodiscard]] size_t countLost() const {
    return static_cast<size_t>(
        std::ranges::count_if(accepted, [this](uint64_t one) { return !mentions(site->fetch(one), idOf(one)); }));
  }

  // Returns what it did.
  std::string harm(std::mt19937& random) const {
    std::vector<std::string> paths = {"/store/history", "/store/checkpoint", "/store/identity"};
    for (const char* folder : {"/store/log", "/store/history"}) {
      for (const std::string& name : site->disk.list(folder)) paths.push_back(folder + ("/" + name));
    }
    paths.insert(paths.end(), 3, segment(0));
    const std::string path = paths[random() % paths.size()];
    std::string bytes = site->disk.contents(path);
    if (bytes.empty() || random() % 3 == 0) {
      site->disk.lose(path);
      return "removed " + path;
    }
    const size_t at = random() % 4 == 0 ? random() % 24 : random() % bytes.size();
    const bool cuts = random() % 2 == 0;
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 8)));
    site->disk.overwrite(path, cuts ? bytes.substr(0, at) : bytes);
    return (cuts ? "cut " : "flipped ") + path + " at " + std::to_string(at);
  }

  std::unique_ptr<ScratchSite> site;
  std::set<std::string> links;
  std::vector<uint64_t> accepted;
  uint64_t next = 1;
};

TEST_F(LostFiles, TheNewestSegmentIsMissedAfterAKill) {
  offer(40);
  site->crash(Loss::nothing);
  const std::string newest = segment(0);
  site->disk.lose(newest);
  EXPECT_TRUE(mentions(refusal(), newest + " is missing"));
  EXPECT_EQ(checkStore(site->disk, "/store", false).flaws.at(0).cause, "it is missing");
  repairStore(site->disk, "/store");
  EXPECT_GT(countLost(), 0U);
  offer(40);
}

TEST_F(LostFiles, AnOlderSegmentThatWasCutIsReportedWithItsCount) {
  offer(40);
  site->closeCleanly();
  cut(segment(2), 4000);
  const std::string reported = problems();
  EXPECT_TRUE(mentions(reported, "was cut short; " + std::to_string(countLost()) + " articles are lost")) << reported;
}

TEST_F(LostFiles, ACutBelowTheCheckpointDoesNotGiveLaterNumbersAgain) {
  offer(3);
  site->store().checkpoint();
  offer(4);
  site->crash(Loss::nothing);
  cut(segment(0), 1000);
  EXPECT_TRUE(mentions(problems(), "was cut short"));
  offer(40);
}

TEST_F(LostFiles, ACutBetweenTwoRecordsIsNoticed) {
  offer(30);
  site->crash(Loss::nothing);
  cut(segment(1), kFirstRecordOffset);
  EXPECT_FALSE(checkStore(site->disk, "/store", false).flaws.empty());
  EXPECT_TRUE(mentions(problems(), "was cut short"));
  offer(40);
}

TEST_F(LostFiles, NothingIsAcknowledgedIntoALogThatWasRemoved) {
  offer(3);
  site->disk.lose("/store/log");
  EXPECT_THROW(site->offer(article(99)), TryLater);
  site->crash(Loss::nothing);
  EXPECT_TRUE(mentions(refusal(), "is missing"));
}

TEST_F(LostFiles, AnOpenStoreNamesALostSegmentUntilItIsPutBack) {
  offer(30);
  const std::string path = segment(1);
  const std::string bytes = site->disk.contents(path);
  site->disk.lose(path);
  site->store().inspectFiles();
  EXPECT_TRUE(mentions(problems(), path + " has been removed"));
  site->disk.create(path)->write(0, bytes);
  site->store().inspectFiles();
  EXPECT_EQ(problems(), "");
}

TEST_F(LostFiles, AnOpenStoreWritesItsIndexesAgain) {
  site->setExplist("all x 1 -");
  offer(30);
  acknowledge(site->store(), "north", site->pull("north").second);
  site->expireOn(2);
  ASSERT_FALSE(site->disk.exists("/store/log/0000000001.log"));
  for (const char* name : {"identity", "checkpoint", "history"}) site->disk.lose(std::string("/store/") + name);
  site->store().inspectFiles();
  site->crash();
  EXPECT_TRUE(mentions(problems(), "nothing was lost"));
  EXPECT_EQ(site->offer(article(1)), "duplicate");
}

TEST_F(LostFiles, AFlippedBitInAVersionIsRotAndNoLaterRelease) {
  for (int bit = 0; bit < 32; ++bit) {
    begin();
    offer(12);
    site->closeCleanly();
    const std::string path =
        std::array{segment(1), std::string("/store/checkpoint"), std::string("/store/identity")}.at(
            static_cast<size_t>(bit % 3));
    std::string bytes = site->disk.contents(path);
    char& byte = bytes.at(8 + (bit / 8));
    byte = static_cast<char>(byte ^ (1 << (bit % 8)));
    site->disk.overwrite(path, bytes);
    EXPECT_FALSE(checkStore(site->disk, "/store", false).flaws.empty()) << path;
    repairStore(site->disk, "/store");
    EXPECT_TRUE(checkStore(site->disk, "/store", false).flaws.empty()) << path;
    EXPECT_EQ(countLost(), 0U);
  }
}

TEST_F(LostFiles, SchedulesNeverLoseInSilenceOrRepeatANumber) {
  const char* asked = std::getenv("SCHEDULES");  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  const auto count = static_cast<unsigned>(std::stoul(asked == nullptr ? "150" : asked));
  unsigned losses = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    begin();
    offer(1 + (random() % 20));
    if (random() % 2 == 0) site->store().checkpoint();
    if (seed % 3 == 0) site->running().compactor.run({});
    offer(random() % 20);
    random() % 3 == 0 ? site->closeCleanly() : site->crash(Loss::nothing);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + harm(random));
    const bool found = !checkStore(site->disk, "/store", false).flaws.empty();
    const bool refused = !refusal().empty();
    ASSERT_TRUE(found || !refused) << "the check missed it";
    if (refused) repairStore(site->disk, "/store");
    const size_t lost = countLost();
    ASSERT_TRUE(lost == 0 || (found && (refused || !problems().empty()))) << lost << " were lost in silence";
    losses += lost > 0 ? 1 : 0;
    accepted.clear();
    offer(42);
    site->closeCleanly();
    repairStore(site->disk, "/store");
    ASSERT_TRUE(checkStore(site->disk, "/store", false).flaws.empty());
    ASSERT_EQ(countLost(), 0U);
    site->closeCleanly();
  }
  EXPECT_GT(losses, count / 5);
}

}  // namespace
}  // namespace tidings
