// How an open store notices that its files have been removed or cut.
#include "store/store.h"

namespace tidings {

constexpr size_t kSegmentsAtOnce = 256;

uint64_t Store::inspectFiles() {
  std::unique_lock deleting(deleting_, std::defer_lock);
  std::unique_lock checkpointing(checkpointing_, std::defer_lock);
  if (failure().empty() && std::try_lock(deleting, checkpointing) == -1) {
    inspectSegments();
    rewriteLostFiles();
  }
  return readAhead([this](const ReadView& /*view*/) { return durableSequence(); });
}

void Store::inspectSegments() {
  const SegmentFiles sizes = segments_.files();
  const auto flawOf = [&](uint32_t number) -> std::string {
    const std::string path = segments_.localPathOf(number);
    if (!disk_.exists(path)) return path + " has been removed";
    return disk_.open(path)->size() < sizes.at(number).localBytes() ? path + " has been cut short" : "";
  };
  if (const std::string flaw = flawOf(sizes.rbegin()->first); !flaw.empty()) log_.abandon(flaw);

  auto next = sizes.upper_bound(inspected_);
  for (size_t count = 0; count < std::min(sizes.size(), kSegmentsAtOnce); ++count, ++next) {
    if (next == sizes.end()) next = sizes.begin();
    const std::string flaw = flawOf(inspected_ = next->first);
    const std::scoped_lock lock(background_);
    segmentProblems_.erase(inspected_);
    if (flaw.empty()) continue;
    segmentProblems_[inspected_] =
        flaw + "; put it back, or stop the server and give up its articles with \"tidings check --repair\"";
  }
  const std::scoped_lock lock(background_);
  std::erase_if(segmentProblems_, [&sizes](const auto& problem) { return !sizes.contains(problem.first); });
}

// A page that was removed is still mapped. One that was cut can no longer be read at all.
void Store::rewriteLostFiles() {
  std::vector<std::string> lost;
  std::map<uint64_t, std::pair<uint64_t, uint64_t>> pages;  // by file: the first sequence number, and the size
  readAhead([&](const ReadView& /*view*/) {
    for (const auto& [first, page] : catalog_->history.pages()) {
      if (page.file() != 0) pages[page.file()] = {first, page.fileBytes()};
    }
  });
  if (!disk_.exists(folder_ + "/identity")) {
    writeIdentity(disk_, folder_, identity_, markedAsCompressed_);
    lost.emplace_back("identity");
  }
  if (checkpointed_ != Position{} && !disk_.exists(folder_ + "/checkpoint")) lost.emplace_back("checkpoint");
  if (!disk_.exists(folder_ + "/history")) disk_.makeFolder(folder_ + "/history");
  for (const auto& [file, page] : pages) {
    const std::string name = "history/" + numberedName(file);
    if (!disk_.exists(folder_ + "/" + name)) {
      readAhead([this, first = page.first](const ReadView& /*view*/) { catalog_->history.verify(first); });
      lost.push_back(name);
    } else if (disk_.open(folder_ + "/" + name)->size() < page.second) {
      log_.abandon(folder_ + "/" + name + " has been cut short");
    }
  }
  if (lost.empty()) return;
  const std::string others = lost.size() > 1 ? " and " + std::to_string(lost.size() - 1) + " more files" : "";
  readAhead([&](const ReadView& /*view*/) {
    catalog_->report(folder_ + "/" + lost[0] + others + " had been removed while in use; nothing was lost");
  });
  writeCheckpoint(true);
}

}  // namespace tidings
