// Where the bytes of a segment's file come from. All reading of the log goes through this, a range at a time.
#pragma once

#include <memory>
#include <utility>

#include "system/file_system.h"

namespace tidings {

// Making one must be quick, since that is done under the store's lock. Its calls may be slow, so none is made
// under that lock. They may come from several threads at once, and throw TryLater if the bytes cannot be had just now.
class SegmentSource {
 public:
  virtual ~SegmentSource() = default;
  // Fills `into` unless the file ends first; returns the count.
  virtual size_t read(uint64_t offset, std::span<char> into) = 0;
  virtual uint64_t size() = 0;
  // Has the next read pass over any cache, since the last one gave damaged bytes.
  virtual void uncache() = 0;
  // Null unless the bytes are on this machine's disk.
  virtual File* localFile() = 0;
};

// It stays readable after its file is removed or replaced.
class LocalSegment final : public SegmentSource {
 public:
  explicit LocalSegment(std::shared_ptr<File> file) : file_(std::move(file)) {}

  size_t read(uint64_t offset, std::span<char> into) override { return file_->read(offset, into); }
  uint64_t size() override { return file_->size(); }
  void uncache() override { file_->uncache(); }
  File* localFile() override { return file_.get(); }

 private:
  std::shared_ptr<File> file_;
};

}  // namespace tidings
