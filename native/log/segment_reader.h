// A segment's bytes by their positions in the log, whether its file is plain or compressed. It reads nothing until it
// is asked, and goes on reading the same file if another takes its name. Thread-safe.
#pragma once

#include "log/compressed_segment.h"

namespace tidings {

class SegmentReader {
 public:
  // `knownPlain` spares it a look at the file's head.
  SegmentReader(std::unique_ptr<SegmentSource> source, const SegmentHead& head, bool knownPlain = false)
      : source_(std::move(source)), head_(head), knownPlain_(knownPlain) {}

  [[nodiscard]] const SegmentHead& head() const { return head_; }
  [[nodiscard]] SegmentSource& source() const { return *source_; }

  // Null if it is plain. It must not outlive this reader.
  std::shared_ptr<CompressedSegment> compressed() {
    if (knownPlain_) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (!looked_) {
      const auto head = CompressedSegment::findHead(*source_, head_);
      compressed_ = head ? std::make_shared<CompressedSegment>(*source_, *head) : nullptr;
      looked_ = true;
    }
    return compressed_;
  }

  // Fills `into` unless the segment ends first; returns the count. Only the records' checksums say that it is sound.
  size_t read(uint64_t offset, std::span<char> into) {
    const auto blocks = compressed();
    return blocks ? blocks->read(offset, into) : source_->read(offset, into);
  }

  uint64_t length() {
    const auto blocks = compressed();
    return blocks ? blocks->length() : source_->size();
  }

  // Forgets all that has been read, which may have been damaged on its way.
  void uncache() {
    source_->uncache();
    const std::scoped_lock lock(mutex_);
    looked_ = false;
  }

  [[nodiscard]] bool remote() const { return source_->localFile() == nullptr; }
  // Null unless the segment lies on the disk just as it reads.
  File* plainFile() { return compressed() ? nullptr : source_->localFile(); }

 private:
  const std::unique_ptr<SegmentSource> source_;
  const SegmentHead head_;
  const bool knownPlain_;
  std::mutex mutex_;
  bool looked_ = false;
  std::shared_ptr<CompressedSegment> compressed_;
};

}  // namespace tidings
