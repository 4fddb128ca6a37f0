#include "trial/experiment.h"

#include <numeric>

#include "intake/intake.h"
#include "policy/active.h"
#include "query/lookup.h"
#include "site/site.h"
#include "tree/tree_files.h"

namespace tidings {
namespace {

std::vector<std::string> articlesIn(std::string_view batch, const Scratch& scratch) {
  struct Collector final : BatchSink {
    void article(std::string_view bytes, bool /*salvaged*/) override { articles.emplace_back(bytes); }
    void oversize(std::string_view /*id*/, uint64_t /*size*/) override {}
    void damage(Damage /*damage*/) override {}
    void flush() override {}
    std::vector<std::string> articles;
  } collector;
  TextSource source(batch);
  Stopwatch watch(Stage::parse);
  unbatch(source, collector, scratch, Limits{}, watch);
  return std::move(collector.articles);
}

std::string batchName(size_t number) { return "batch-" + std::to_string(number); }

SiteOptions optionsIn(const std::string& scratch) {
  SiteOptions options;
  options.folder = scratch + "/store";
  options.live.site = "trial.example";
  return options;
}

uint64_t directMatches(const Sys& sys, const std::vector<Headers>& articles) {
  uint64_t matches = 0;
  for (const Headers& one : articles) {
    for (const SysEntry& entry : sys.entries) matches += ngmatch(entry.patterns, one.groups()).yes ? 1 : 0;
  }
  return matches;
}

uint64_t matchesInBitmap(Router& router, const Active& active, const std::vector<Headers>& articles) {
  uint64_t matches = 0;
  for (const Headers& one : articles) {
    router.begin();
    for (const std::string_view name : one.groups()) router.list(active.names.find(name).value_or(0));
    for (const uint64_t word : router.sites({})) matches += static_cast<uint64_t>(std::popcount(word));
  }
  return matches;
}

class Filing {
 public:
  Filing(FileSystem& disk, Folder& inputs, const std::string& scratch, const Way& way)
      : inputs_(inputs), way_(way), site_(disk, optionsIn(scratch)), files_(disk, scratch + "/spool", 1) {
    readPolicy();
    site_.store.checkpoint();
  }

  uint64_t takeBatch(size_t number) {
    const std::string batch = inputs_.read(batchName(number));
    if (!way_.syncEach) return take(batch);
    uint64_t count = 0;
    for (const std::string& article : articlesIn(batch, site_.store.scratch())) {
      if (way_.rereadPolicy) readPolicy();
      count += take(article);
    }
    return count;
  }

 private:
  void readPolicy() {
    site_.policy.applyActive(inputs_.read("active"), 1);
    site_.policy.applySys(inputs_.read("sys"), 2);
  }

  uint64_t take(std::string_view text) {
    std::vector<std::pair<std::string, std::vector<std::string>>> filed;
    const auto note = [&filed](const Outcome& outcome) { filed.emplace_back(outcome.id, outcome.links); };
    TextSource source(text);
    Stopwatch watch(Stage::input);
    const Receipt receipt = intake_.upload(source, {1, "trial", "", false}, {way_.files, note, nullptr}, watch);
    const uint64_t accepted = receipt.counts[static_cast<size_t>(Verdict::accepted)];
    if (accepted != std::reduce(receipt.counts.begin(), receipt.counts.end()))
      throw BadData("the trial refused an article");
    for (const auto& [id, names] : filed) {
      std::vector<NamedLink> links;
      for (std::string_view name : names) {
        const std::string_view group = takeUntil(name, ':');
        links.push_back({std::string(group), parseNumber(name).value_or(0)});
      }
      files_.add(links, fetchArticle(site_.store, id).bytes);
    }
    return accepted;
  }

  Folder& inputs_;
  Way way_;
  Site site_;
  Intake intake_{site_.store, site_.settings, site_.policy, site_.events};
  TreeFiles files_;
};

}  // namespace

Cost fileArticles(FileSystem& disk, const TrialInput& input, const std::string& scratch, const Way& way) {
  const std::unique_ptr<Folder> inputs = disk.openFolder(input.folder);
  Filing filing(disk, *inputs, scratch, way);
  inputs->syncVolume();
  for (const std::string& name : inputs->list()) {
    input.cold ? disk.open(input.folder + "/" + name)->uncache() : static_cast<void>(inputs->read(name));
  }
  return costOf([&] {
    uint64_t count = 0;
    for (size_t number = 0; number < input.batches; ++number) count += filing.takeBatch(number);
    return count;
  });
}

Cost matchArticles(FileSystem& disk, const TrialInput& input, bool bitmap, size_t passes) {
  const std::unique_ptr<Folder> inputs = disk.openFolder(input.folder);
  const std::string sysText = inputs->read("sys");
  const std::string activeText = inputs->read("active");
  Diagnostics sysDiagnostics(sysText);
  Diagnostics activeDiagnostics(activeText);
  const Sys sys = parseSys(sysText, "", Limits{}, sysDiagnostics);
  const Active active = parseActive(activeText, Limits{}, activeDiagnostics);
  std::vector<uint32_t> ids(sys.entries.size());
  std::iota(ids.begin(), ids.end(), 0);
  Router router(sys, ids);
  for (const ActiveGroup& group : active.groups) router.addGroup(group.name);
  const std::vector<std::string> articles = articlesIn(inputs->read(batchName(0)), {&disk, input.folder});
  std::vector<Headers> headers(articles.size());
  for (size_t i = 0; i < articles.size(); ++i) headers[i].parse(articles[i], Limits{});

  const auto countMatches = [&](bool withBitmap) {
    return withBitmap ? matchesInBitmap(router, active, headers) : directMatches(sys, headers);
  };
  const uint64_t expected = countMatches(!bitmap);
  return costOf([&] {
    for (size_t pass = 0; pass < passes; ++pass) {
      if (countMatches(bitmap) != expected) throw BadData("the bitmap and direct matching disagree");
    }
    return passes * headers.size();
  });
}

}  // namespace tidings
