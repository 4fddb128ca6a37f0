// Writes the file of a compressed segment from the bytes of a plain one. It syncs nothing.
#pragma once

#include <vector>

#include "log/format.h"
#include "log/zstd_blocks.h"
#include "system/file_system.h"

namespace tidings {

// What must be known beforehand, since the index comes before the blocks.
struct BlockPlan {
  std::vector<uint32_t> ends;  // of each block, in the plain segment
  std::string dictionary;
};

class CompressedWriter {
 public:
  CompressedWriter(File& file, const SegmentHead& segment, const BlockPlan& plan);

  void add(std::string_view bytes);
  // Of the whole file, if it had no more blocks.
  [[nodiscard]] uint64_t fileBytes() const { return head_.fileBytes(); }
  // Once all the planned bytes have been added.
  void finish(uint32_t keptBytes);

 private:
  void flush();

  File& file_;
  const BlockPlan& plan_;
  BlockEncoder encoder_;
  CompressedHead head_{};
  std::vector<BlockEntry> table_;
  std::string block_;
  std::string unwritten_;
};

}  // namespace tidings
