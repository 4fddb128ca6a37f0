// Replaces one sealed segment's file by a compressed one, in which the articles that have gone are erased. The new file
// is written beside the old, synced and read back, and then takes its name. So a crash leaves one or the other.
#pragma once

#include <functional>

#include "log/compressed_copy.h"
#include "store/store.h"

namespace tidings {

class SegmentCompressor {
 public:
  enum class Priority : uint8_t { normal, low };
  enum class Outcome : uint8_t { compressed, noSmaller, damaged, gone };
  // Told now and then how much of the segment has been read. It may throw to end the work.
  using Progress = std::function<void(uint64_t bytes)>;

  // A checkpoint must lie beyond the segment. Only one compressor may work on it at a time.
  SegmentCompressor(Store& store, uint32_t number) : store_(store), number_(number) {}
  SegmentCompressor(const SegmentCompressor&) = delete;
  SegmentCompressor& operator=(const SegmentCompressor&) = delete;
  ~SegmentCompressor();

  // Throws TryLater if it fails, or the disk has no room for the new file.
  Outcome run(Priority priority, const Progress& progress);
  // By which the file has shrunk.
  [[nodiscard]] uint64_t savedBytes() const { return savedBytes_; }

 private:
  bool begin();
  std::vector<KeptRecord> keptRecords();
  CompressedCopy::Outcome write(CompressedCopy& copy, uint64_t mostBytes, Priority priority, const Progress& progress);
  bool replace();
  [[nodiscard]] bool isGone() const { return !store_.segments_.fileOf(number_); }
  [[nodiscard]] bool isPinned() const { return number_ <= store_.space_.lastPinned(); }
  // While a snapshot holds the old file, the new one gives nothing back. Work that can wait must then leave new
  // articles their room.
  [[nodiscard]] uint64_t spareBytes(Priority priority) const {
    return store_.space_.spare(priority == Priority::normal || !isPinned());
  }
  [[noreturn]] void refuseForRoom() const;
  void noteDraft(uint64_t bytes);

  Store& store_;
  const uint32_t number_;
  SegmentFile before_;
  std::shared_ptr<SegmentReader> original_;
  std::shared_ptr<File> draft_;  // null unless it has a name of its own
  uint64_t draftBytes_ = 0;
  uint64_t savedBytes_ = 0;
};

}  // namespace tidings
