// Cuts the power at each step of an expire that archives, compacts and prunes the spool tree.
#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

constexpr uint64_t kCutArticles = 24;

std::string groupsOfCut(uint64_t number) {
  return std::array{"keep.g", "drop.g", "save.g", "keep.g,save.g"}.at(number % 4);
}

// Returns each article as it is stored.
std::map<uint64_t, std::string> fillForCut(ScratchSite& site) {
  site.options.store.segmentBytes = 4096;
  site.options.spoolTree = "/tree";
  site.setExplist("keep x 9 -\nsave x 1 @\nall x 1 -");
  std::vector<std::string> articles;
  for (uint64_t n = 0; n < kCutArticles; ++n) articles.push_back(article(n, groupsOfCut(n), "", std::string(400, 'x')));
  site.upload(batchOf(articles));
  std::map<uint64_t, std::string> texts;
  for (uint64_t n = 0; n < kCutArticles; ++n) texts[n] = site.fetch(n);
  site.running().tree->awaitComplete();
  site.setDay(2);
  return texts;
}

std::map<std::string, std::string> filesOfGroup(const std::map<uint64_t, std::string>& texts, const std::string& word) {
  std::map<std::string, std::string> files;
  for (const auto& [number, text] : texts) {
    if (mentions(groupsOfCut(number), word)) files.emplace(word + "/g/" + std::to_string(files.size() + 1), text);
  }
  return files;
}

// Empty if nothing is lost, nothing has come back, and a second run finishes the work.
std::string flawAfterCut(ScratchSite& site, const std::map<uint64_t, std::string>& texts, bool finished) {
  try {
    const auto archive = site.disk.filesUnder("/archive");
    for (const auto& [path, text] : filesOfGroup(texts, "save")) {
      const std::string here = fetchArticle(site.store(), "save.g", std::stoul(path.substr(7))).bytes;
      if (archive.contains(path) ? archive.at(path) != text : here != text) return path + " is lost or torn";
    }
    if (finished && site.running().status().live.articles != kCutArticles / 2) return "an article came back";
    site.expire();
    for (const auto& [number, text] : texts) {
      if (site.fetch(number) != (mentions(groupsOfCut(number), "keep") ? text : "gone"))
        return idOf(number) + " is wrong";
      if (site.offer(article(number)) != "duplicate") return idOf(number) + " was forgotten";
    }
    if (site.disk.filesUnder("/archive") != filesOfGroup(texts, "save")) return "the archive is wrong";
    site.running().tree->awaitComplete();
    auto tree = site.disk.filesUnder("/tree");
    std::erase_if(tree, [](const auto& file) { return !mentions(file.first, "/"); });
    if (tree != filesOfGroup(texts, "keep")) return "the tree is wrong";
    const SiteStatus status = site.running().status();
    if (site.logBytes() > (status.live.bytes * 13 / 10) + 4096) return "the space is not back";
    return status.problems.empty() ? "" : status.problems[0];
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::string cutExpireAtEveryStep(SimulatedDisk::Loss loss, const std::string& unsynced = "") {
  for (unsigned step = 1;; ++step) {
    ScratchSite site;
    site.disk.ignoreSyncs([&unsynced](const std::string& path) { return path == unsynced; });
    const auto texts = fillForCut(site);
    const uint64_t cut = site.disk.steps() + step;
    site.disk.cutPowerAt(cut);
    bool finished = false;
    try {
      finished = site.expire().notArchived == 0;
      site.closeCleanly();
    } catch (const TryLater&) {
      finished = false;
    }
    const bool uncut = site.disk.steps() < cut;
    site.crash(loss, step);
    const std::string flaw = flawAfterCut(site, texts, finished);
    if (!flaw.empty()) return "cut at step " + std::to_string(step) + ": " + flaw;
    if (uncut) return step > 80 ? "" : "the workload has too few steps to prove anything";
  }
}

TEST(PowerCutDuringExpire, LosesNothingAndBringsNothingBack) {
  EXPECT_EQ(cutExpireAtEveryStep(SimulatedDisk::Loss::everything), "");
  EXPECT_EQ(cutExpireAtEveryStep(SimulatedDisk::Loss::atRandom), "");
  EXPECT_EQ(cutExpireAtEveryStep(SimulatedDisk::Loss::nothing), "");
}

TEST(PowerCutDuringExpire, TheTestFailsWithoutTheSyncsOfTheArchiveOrTheTree) {
  EXPECT_TRUE(cutExpireAtEveryStep(SimulatedDisk::Loss::everything, "/archive").starts_with("cut at step"));
  EXPECT_TRUE(cutExpireAtEveryStep(SimulatedDisk::Loss::atRandom, "/tree").starts_with("cut at step"));
}

}  // namespace
}  // namespace tidings
