// The files of the article log: their names, heads, salts and sizes, and a few kept open for readers. Thread-safe.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "log/format.h"
#include "system/file_system.h"

namespace tidings {

constexpr std::string_view kSegmentMagic = "TDNG-LOG";

class Segments {
 public:
  Segments(FileSystem& disk, std::string folder, const Hash128& key)
      : disk_(disk), folder_(std::move(folder)), key_(key) {}

  [[nodiscard]] std::string pathOf(uint32_t number) const { return folder_ + "/" + numberedName(number) + ".log"; }
  // Derived from the key, so that records stay readable behind a damaged head.
  [[nodiscard]] uint32_t saltOf(uint32_t number) const;
  [[nodiscard]] std::string headOf(uint32_t number) const;
  // In order.
  [[nodiscard]] std::vector<uint32_t> list() const;

  // Makes a segment that holds only its head. Its name is durable; its contents are not yet.
  std::shared_ptr<File> create(uint32_t number);
  std::shared_ptr<File> open(uint32_t number);
  // For the caller alone, and for whole blocks: see File::bypassCache().
  [[nodiscard]] std::unique_ptr<File> openPastCache(uint32_t number) const;
  // A reader that has it open can still read it.
  void remove(uint32_t number);
  void syncFolder() { disk_.syncFolder(folder_); }
  // Makes every removal so far durable, those of a caller that failed before it could too. Not beside remove().
  void syncRemovals();

  // Learns the sizes from the disk; from then on the writer reports them.
  void measure();
  void resized(uint32_t number, uint64_t size);
  std::map<uint32_t, uint64_t> sizes();
  uint64_t totalBytes();

 private:
  FileSystem& disk_;
  std::string folder_;
  Hash128 key_;
  std::mutex mutex_;
  std::deque<std::pair<uint32_t, std::shared_ptr<File>>> open_;
  std::map<uint32_t, uint64_t> sizes_;
  uint64_t totalBytes_ = 0;
  bool removedSome_ = false;
};

}  // namespace tidings
