// Reads a compressed segment as the plain one that it stands for. Thread-safe.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "log/format.h"
#include "log/segment_source.h"
#include "system/bytes.h"

namespace tidings {

class CompressedSegment {
 public:
  // Nothing if the file is a plain segment. `own` tells the head's second copy from an article that quotes one.
  static std::optional<CompressedHead> findHead(SegmentSource& source, const SegmentHead& own);

  CompressedSegment(SegmentSource& source, const CompressedHead& head) : source_(source), head_(head) {}

  [[nodiscard]] const CompressedHead& head() const { return head_; }
  // Of the plain segment, up to the last block that a cut has left whole.
  uint32_t length();
  // Fills `into` unless the segment ends first; returns the count. A damaged block reads as zeros, which no record is.
  // Once the index is in memory, it asks the source once.
  size_t read(uint64_t offset, std::span<char> into);

  // What is wrong with the copies of the head and the index, in words. Damaged blocks show in their records.
  std::vector<std::string> flaws();
  // The part of the file that holds a part of the plain segment.
  std::pair<uint32_t, uint32_t> storedRange(uint32_t from, uint32_t to);
  // The last place in the file, up to this one, that is not inside a block.
  uint64_t blockEndBefore(uint64_t offset);

 private:
  struct Index {
    Buffer bytes;
    std::span<const BlockEntry> blocks;  // empty if it is damaged
    std::string_view dictionary;

    // Of the block that holds this byte of the plain segment.
    [[nodiscard]] size_t numberAt(uint64_t offset) const;
    [[nodiscard]] BlockEntry before(size_t number) const { return number == 0 ? BlockEntry{} : blocks[number - 1]; }
  };
  struct Decoded {
    size_t number;
    Buffer bytes;
  };

  const Index& index();
  Index readIndex(uint64_t offset);
  std::shared_ptr<const Decoded> latest();

  SegmentSource& source_;
  const CompressedHead head_;
  std::mutex mutex_;
  std::optional<Index> index_;
  std::shared_ptr<const Decoded> latest_;  // the block that was last read in part, whose rest is often wanted next
};

}  // namespace tidings
