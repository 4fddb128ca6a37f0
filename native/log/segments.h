// The files of the article log: their names, heads, salts and sizes, and a few kept open for readers. Thread-safe.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "log/format.h"
#include "log/remote_segment.h"
#include "log/segment_reader.h"

namespace tidings {

struct SegmentFile {
  uint64_t bytes = 0;   // of its file, wherever that is
  uint64_t length = 0;  // in the log
  bool compressed = false;
  // Of a compressed one: see CompressedHead. The checksum tells it from an earlier file of the same segment.
  uint32_t keptBytes = 0;
  uint32_t checksum = 0;
  uint64_t stubBytes = 0;  // 0 unless the file is only in the bucket

  [[nodiscard]] bool remote() const { return stubBytes > 0; }
  [[nodiscard]] uint64_t localBytes() const { return remote() ? stubBytes : bytes; }

  static SegmentFile of(SegmentReader& reader);
};
using SegmentFiles = std::map<uint32_t, SegmentFile>;

class Segments {
 public:
  Segments(FileSystem& disk, std::string folder, const Hash128& key)
      : disk_(disk), folder_(std::move(folder)), key_(key) {}

  [[nodiscard]] std::string pathOf(uint32_t number) const { return pathWith(number, "log"); }
  [[nodiscard]] std::string stubPathOf(uint32_t number) const { return pathWith(number, "remote"); }
  // Of its file if that is here, and otherwise of its stub.
  [[nodiscard]] std::string localPathOf(uint32_t number) const;
  // Derived from the key, so that records stay readable behind a damaged head.
  [[nodiscard]] uint32_t saltOf(uint32_t number) const;
  [[nodiscard]] std::string headOf(uint32_t number) const;
  // In order.
  [[nodiscard]] std::vector<uint32_t> list() const;

  // Makes a segment that holds only its head. Its name is durable; its contents are not yet.
  std::shared_ptr<File> create(uint32_t number);
  // Shared among readers. It reads nothing, so it may be called under the store's lock.
  std::shared_ptr<SegmentReader> open(uint32_t number);
  // These three are for the caller alone. The last is for whole blocks: see File::bypassCache().
  [[nodiscard]] std::shared_ptr<SegmentReader> openAlone(uint32_t number) const;
  [[nodiscard]] std::unique_ptr<File> openToWrite(uint32_t number) const { return disk_.open(pathOf(number)); }
  [[nodiscard]] std::unique_ptr<File> openPastCache(uint32_t number) const;

  // A draft is a file that is to replace a sealed segment's. It goes with its segment, and at each start.
  std::shared_ptr<File> createDraft(uint32_t number) { return disk_.create(draftPathOf(number)); }
  void removeDraft(uint32_t number);
  // Also the stubs that a crash has left beside their files.
  void removeDrafts();
  // These remove a file, which a reader that has it open can still read. What replaces it must be durable.
  void replaceByDraft(uint32_t number, const SegmentFile& draft) { replace(number, draftPathOf(number), draft); }
  void replace(uint32_t number, const std::string& path, const SegmentFile& file);
  void replaceByStub(uint32_t number, std::string_view stub);
  void remove(uint32_t number);
  void syncFolder() { disk_.syncFolder(folder_); }
  // Makes every removal so far durable, those of a caller that failed before it could too. Not beside those.
  void syncRemovals();

  // Learns the sizes from the disk; from then on the writer reports them.
  void measure();
  void measure(uint32_t number);
  void resized(uint32_t number, uint64_t size) { note(number, {size, size}); }
  SegmentFiles files();
  std::optional<SegmentFile> fileOf(uint32_t number);
  // Of the files, wherever they are; and of those that are here, with the stubs of the rest.
  uint64_t totalBytes();
  uint64_t localBytes();
  // Rises whenever a segment is removed or its file is replaced by another.
  [[nodiscard]] uint64_t edition() const { return edition_; }

 private:
  [[nodiscard]] std::string pathWith(uint32_t number, const char* suffix) const {
    return folder_ + "/" + numberedName(number) + "." + suffix;
  }
  [[nodiscard]] std::string draftPathOf(uint32_t number) const { return pathWith(number, "new"); }
  void removeIfThere(const std::string& path);
  [[nodiscard]] std::vector<uint32_t> numbersWith(std::string_view suffix) const;
  [[nodiscard]] std::shared_ptr<SegmentReader> readerOf(uint32_t number, bool knownPlain) const;
  void note(uint32_t number, const SegmentFile& file);
  void close(uint32_t number);

  FileSystem& disk_;
  std::string folder_;
  Hash128 key_;
  std::mutex mutex_;
  mutable std::mutex naming_;  // held while a file and its stub change places; taken after mutex_
  std::deque<std::pair<uint32_t, std::shared_ptr<SegmentReader>>> open_;
  SegmentFiles files_;
  uint32_t lastCompressed_ = UINT32_MAX;  // all later ones are plain
  uint64_t totalBytes_ = 0;
  uint64_t localBytes_ = 0;
  std::atomic<uint64_t> edition_ = 0;
  bool removedSome_ = false;
};

}  // namespace tidings
