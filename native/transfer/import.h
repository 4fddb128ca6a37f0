// Brings another site's news in: spools, folders of articles, archives, batches, files of many articles and C News
// history.
#pragma once

#include <atomic>

#include "intake/intake.h"
#include "transfer/import_report.h"

namespace tidings {

struct ImportRequest {
  std::vector<std::string> paths;  // of files or folders
  std::string groups;              // the Newsgroups of an article that names none
  bool sortByDate = false;
  Origin origin;
  ImportMode mode;
  int64_t nextExpireMs = 0;
  size_t readers = 8;  // of files at once
  // From the progress of an earlier try. It counts only for one folder, unsorted, whose listing has not changed.
  uint64_t listing = 0;
  uint64_t filesDone = 0;
};

// May be read while the import runs.
struct ImportProgress {
  std::atomic<uint64_t> listing = 0;  // a hash of the names
  std::atomic<uint64_t> files = 0;
  std::atomic<uint64_t> filesRead = 0;
  std::atomic<uint64_t> filesDurable = 0;
  std::atomic<uint64_t> found = 0;
  std::atomic<uint64_t> offered = 0;
  std::atomic<bool> stop = false;
};

// Returns once all of it is durable. Throws StoppedPartWay<ImportReport> if it is stopped or runs out of room.
ImportReport importNews(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                        const ImportRequest& request, ImportProgress& progress, Stopwatch& watch);

}  // namespace tidings
