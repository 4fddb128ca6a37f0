// Makes the compressed copy of a sealed segment, in three passes: one plans the blocks and samples the dictionary, one
// writes, and one reads the copy back from the device. Every record keeps its position. It takes no lock.
#pragma once

#include <atomic>
#include <vector>

#include "log/compressed_writer.h"
#include "log/segment_scan.h"

namespace tidings {

// The record of an article that is still stored. All other articles are erased in the copy.
struct KeptRecord {
  uint32_t offset;
  uint32_t bytes;
  uint64_t sequence;
};

class CompressedCopy {
 public:
  enum class Outcome : uint8_t { made, tooLarge, damaged };

  // `kept` is in order of offset.
  CompressedCopy(std::shared_ptr<SegmentReader> original, std::string path, std::vector<KeptRecord> kept);

  // With `made`, the file is synced and verified. `damaged` is said of the original.
  // Throws TryLater if the copy cannot be written, does not read back right, or has been cancelled.
  Outcome writeTo(const std::shared_ptr<File>& file, uint64_t mostBytes);
  [[nodiscard]] uint32_t keptBytes() const { return keptBytes_; }

  // These are for other threads meanwhile.
  void cancel() { cancelled_ = true; }
  [[nodiscard]] uint32_t bytesRead() const { return read_; }
  [[nodiscard]] uint64_t bytesWritten() const { return written_; }

 private:
  template <typename Visit>
  bool walkSound(SegmentScan& scan, Visit visit);
  std::optional<BlockPlan> plan(SegmentScan& scan);
  Outcome write(SegmentScan& scan, const BlockPlan& blocks, File& file, uint64_t mostBytes);
  void verify(const std::shared_ptr<File>& file, uint32_t length);

  const std::shared_ptr<SegmentReader> original_;
  const std::string path_;
  const std::vector<KeptRecord> kept_;
  uint32_t keptBytes_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<uint32_t> read_ = 0;
  std::atomic<uint64_t> written_ = 0;
};

}  // namespace tidings
