#include "transfer/import.h"

#include <future>

#include "system/foreign_files.h"
#include "transfer/file_list.h"
#include "transfer/file_reader.h"

namespace tidings {
namespace {

constexpr size_t kFilesAtOnce = 64;
constexpr auto kMarkEvery = std::chrono::seconds(2);

struct ReadAhead {
  std::vector<std::string> names;
  int64_t modifiedMs = 0;
  bool small = false;
  std::string bytes;
  std::string error;
};

std::string readWhole(ForeignFile& file) {
  std::string bytes(file.size, '\0');
  size_t done = 0;
  while (const size_t count = done < file.size ? file.read(std::span(bytes).subspan(done)) : 0) done += count;
  bytes.resize(done);
  return bytes;
}

std::vector<ReadAhead> readAhead(const FileList& listing, size_t first) {
  std::vector<ReadAhead> files(std::min(kFilesAtOnce, listing.size() - first));
  for (ReadAhead& one : files) {
    one.names = listing.namesOf(first++);
    try {
      ForeignFile file(one.names[0]);
      one.modifiedMs = file.modifiedMs;
      one.small = file.size <= kSmallFile;
      if (one.small) one.bytes = readWhole(file);
    } catch (const TryLater& error) {
      one.error = error.what();
    }
  }
  return files;
}

class Importer {
 public:
  Importer(Store& store, const Settings& settings, const Policy& policy, Intake& intake, const ImportRequest& request,
           ImportProgress& progress, Stopwatch& watch)
      : store_(store),
        request_(request),
        progress_(progress),
        watch_(watch),
        sink_(store, settings, policy, intake, request, progress, report_, watch),
        reader_(sink_, report_, request, settings.limits, store.scratch(), watch) {}

  ImportReport run() {
    try {
      for (const std::string& path : request_.paths) takeAll(path);
      sink_.fileSorted();
    } catch (const TryLater& error) {
      makeDurable();
      throw StoppedPartWay(error, std::move(report_));
    }
    makeDurable();
    return std::move(report_);
  }

 private:
  // Only then does a count of files say where to go on.
  [[nodiscard]] bool resumable() const { return request_.paths.size() == 1 && !request_.sortByDate; }

  void takeAll(const std::string& path) {
    const FileList listing(path, report_);
    progress_.listing = listing.hash();
    progress_.files += listing.size();
    const bool resumes = resumable() && progress_.listing == request_.listing;
    size_t asked = resumes ? std::min<size_t>(request_.filesDone, listing.size()) : 0;
    if (resumes) progress_.filesRead = progress_.filesDurable = report_.filesResumed = asked;
    std::deque<std::future<std::vector<ReadAhead>>> coming;
    for (auto markDue = std::chrono::steady_clock::now() + kMarkEvery; asked < listing.size() || !coming.empty();
         coming.pop_front()) {
      for (; asked < listing.size() && coming.size() < request_.readers; asked += kFilesAtOnce) {
        coming.push_back(std::async(std::launch::async, readAhead, std::cref(listing), asked));
      }
      watch_.enter(Stage::input);
      std::vector<ReadAhead> files = coming.front().get();
      watch_.enter(Stage::parse);
      for (ReadAhead& file : files) takeFile(file);
      sink_.flush();
      if (resumable()) filed_ = progress_.filesRead;
      if (std::chrono::steady_clock::now() < markDue) continue;
      makeDurable();
      markDue = std::chrono::steady_clock::now() + kMarkEvery;
    }
  }

  void makeDurable() {
    const During syncing(watch_, Stage::sync);
    store_.awaitDurable();
    progress_.filesDurable = std::max(filed_, report_.filesResumed);
  }

  void takeFile(ReadAhead& file) {
    const SourceFile from{file.names[0], std::move(file.names), file.modifiedMs};
    if (!file.error.empty()) {
      report_.skipUnreadable(from.shown, file.error);
    } else if (file.small) {
      reader_.takeSmall(from, std::move(file.bytes));
    } else {
      reader_.takeLarge(from);
    }
    ++progress_.filesRead;
  }

  Store& store_;
  const ImportRequest& request_;
  ImportProgress& progress_;
  Stopwatch& watch_;
  ImportReport report_;
  ImportSink sink_;
  FileReader reader_;
  uint64_t filed_ = 0;  // files whose articles are all in the log
};

}  // namespace

ImportReport importNews(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                        const ImportRequest& request, ImportProgress& progress, Stopwatch& watch) {
  return Importer(store, settings, policy, intake, request, progress, watch).run();
}

}  // namespace tidings
