// The account of an import.
#pragma once

#include <vector>

#include "article/verdict.h"
#include "transfer/mending.h"

namespace tidings {

// What became of the articles of one file, or of many.
struct ArticleCounts {
  // Articles and damaged places, counted as they are met. It is the sum of `verdicts` unless the import was stopped.
  uint64_t found = 0;
  std::array<uint64_t, kVerdictNames.size()> verdicts{};
  uint64_t cut = 0;     // of the damaged, articles whose end is missing
  uint64_t mended = 0;  // of the accepted
  uint64_t unsure = 0;  // places
};

struct ImportReport {
  static constexpr size_t kMostListed = 100'000;

  struct Place {
    std::string file;
    uint64_t line = 0;  // 0 if it has none
    std::string id;
    std::string cause;
  };
  struct FileCounts {
    std::string file;
    ArticleCounts counts;
  };

  // Members of archives count too. files = filesRead + links + filesSkipped + filesResumed.
  uint64_t files = 0;
  uint64_t filesRead = 0;
  uint64_t links = 0;  // further names of a file
  uint64_t filesSkipped = 0;
  uint64_t filesUnreadable = 0;  // of the skipped, those that may hold news
  uint64_t filesResumed = 0;
  ArticleCounts total;
  std::vector<FileCounts> byFile{1};  // the first has no name, and sums the files that are not listed
  std::array<uint64_t, kMendNames.size()> mends{};
  uint64_t bytes = 0;
  uint64_t acceptedBytes = 0;
  uint64_t junked = 0;         // accepted, and filed in junk
  uint64_t unquoted = 0;       // accepted, with a > taken off their From lines
  uint64_t renumbered = 0;     // accepted without all of their old numbers, though those were asked for
  uint64_t historyLines = 0;   // that could be read
  uint64_t remembered = 0;     // new IDs among those
  uint64_t doomed = 0;         // accepted, and due at the next expire
  std::vector<Place> skipped;  // files, articles and damaged places
  std::vector<Place> doubts;

  static void list(std::vector<Place>& places, Place place) {
    place.id.resize(std::min<size_t>(place.id.size(), 250));
    if (places.size() < kMostListed) places.push_back(std::move(place));
  }
  void skipFile(std::string_view file, std::string cause) {
    ++filesSkipped;
    list(skipped, {std::string(file), 0, "", std::move(cause)});
  }
  void skipUnreadable(std::string_view file, std::string cause) {
    ++filesUnreadable;
    skipFile(file, std::move(cause));
  }
};

}  // namespace tidings
