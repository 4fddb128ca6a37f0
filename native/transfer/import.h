// Brings another site's news in: spools, folders of articles, tar archives, batches, mbox files and C News history.
#pragma once

#include <array>
#include <atomic>

#include "intake/intake.h"

namespace tidings {

struct ImportRequest {
  std::string path;  // of a file or a folder
  Origin origin;
  ImportMode mode;
  int64_t nextExpireMs = 0;
  size_t readers = 8;  // of files at once
  // From the progress of an earlier try. It counts only if the folder's listing has not changed.
  uint64_t listing = 0;
  uint64_t filesDone = 0;
};

// May be read while the import runs.
struct ImportProgress {
  std::atomic<uint64_t> listing = 0;  // a hash of the names
  std::atomic<uint64_t> files = 0;
  std::atomic<uint64_t> filesRead = 0;
  std::atomic<uint64_t> filesDurable = 0;
  std::atomic<uint64_t> offered = 0;
  std::atomic<bool> stop = false;
};

struct ImportReport {
  struct Skipped {
    std::string file;
    std::string id;
    std::string cause;
  };

  // Members of archives count too. files = filesRead + links + filesSkipped + filesResumed.
  uint64_t files = 0;
  uint64_t filesRead = 0;
  uint64_t links = 0;  // further names of a file
  uint64_t filesSkipped = 0;
  uint64_t filesResumed = 0;
  std::array<uint64_t, kVerdictNames.size()> counts{};  // by Verdict
  uint64_t bytes = 0;
  uint64_t acceptedBytes = 0;
  uint64_t junked = 0;           // accepted, and filed in junk
  uint64_t mended = 0;           // accepted with headers supplied
  uint64_t renumbered = 0;       // accepted without all of their old numbers, though those were asked for
  uint64_t remembered = 0;       // IDs from a history file
  uint64_t doomed = 0;           // accepted, and due at the next expire
  std::vector<Skipped> skipped;  // files, articles and damaged places, up to a bound

  void skip(std::string_view file, std::string_view id, std::string cause) {
    if (skipped.size() < 100'000)
      skipped.push_back({std::string(file), std::string(id.substr(0, 250)), std::move(cause)});
  }
  void skipFile(std::string_view file, std::string cause) {
    ++filesSkipped;
    skip(file, "", std::move(cause));
  }
};

// Returns once all of it is durable. Throws StoppedPartWay<ImportReport> if it is stopped or runs out of room.
ImportReport importNews(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                        const ImportRequest& request, ImportProgress& progress, Stopwatch& watch);

}  // namespace tidings
