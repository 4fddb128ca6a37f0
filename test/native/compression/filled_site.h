// A scratch site that remembers its articles as they were before any compression.
#pragma once

#include "store/check.h"
#include "support/compression.h"

namespace tidings {

inline std::string tagOf(uint64_t number) { return "[body " + std::to_string(number) + "]"; }
inline std::string segmentPath(uint32_t number) { return "/store/log/" + numberedName(number) + ".log"; }

struct FilledSite : ScratchSite {
  explicit FilledSite(uint32_t segmentBytes) { options.store.segmentBytes = segmentBytes; }

  // Odd ones go to odd.g, and even ones to even.g.
  void fill(uint64_t count, size_t bodyBytes = 1500) {
    std::vector<std::string> articles;
    const uint64_t first = next;
    for (; next < first + count; ++next)
      articles.push_back(article(next, next % 2 == 0 ? "even.g" : "odd.g", "", tagOf(next) + proseOf(next, bodyBytes)));
    upload(batchOf(articles));
    for (uint64_t number = first; number < next; ++number) texts[number] = fetch(number);
  }

  CompactReport compact(const CompactRequest& request = {}) { return running().compactor.run(request); }
  uint64_t spoolBytes() { return running().status().room.logBytes; }

  // The articles that do not read as they did.
  std::vector<uint64_t> changed() {
    std::vector<uint64_t> numbers;
    for (const auto& [number, text] : texts) {
      if (fetch(number) != text) numbers.push_back(number);
    }
    return numbers;
  }

  // It closes the site.
  std::string firstFlaw() {
    closeCleanly();
    const CheckReport report = checkStore(disk, "/store", false);
    return report.flaws.empty() ? "" : report.flaws[0].file + ": " + report.flaws[0].cause;
  }

  void flip(const std::string& path, size_t at) {
    std::string bytes = disk.contents(path);
    bytes.at(at) ^= 1;
    disk.overwrite(path, bytes);
  }

  CompressedHead headOf(uint32_t number) {
    return load<CompressedHead>(&disk.contents(segmentPath(number))[sizeof(FileHead)]);
  }

  uint64_t next = 1;
  std::map<uint64_t, std::string> texts;
};

inline const std::vector<uint64_t> kNone;

}  // namespace tidings
