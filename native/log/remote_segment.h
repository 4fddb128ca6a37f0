// A segment whose file is in the bucket, as one object or several. What stays on the disk is a stub: the objects' keys,
// and a copy of the file's start, up to its first record or block. So reading an article takes one request.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "log/segment_source.h"

namespace tidings {

// The next so many bytes of a file.
struct RemotePiece {
  std::string key;
  uint64_t bytes = 0;
};

class RemoteSegment final : public SegmentSource {
 public:
  static std::string stubFor(std::span<const RemotePiece> pieces, std::string_view start);

  RemoteSegment(FileSystem& disk, std::string path) : disk_(disk), path_(std::move(path)), stub_(disk.open(path_)) {}
  // For one that has no stub yet.
  RemoteSegment(FileSystem& disk, std::vector<RemotePiece> pieces) : disk_(disk), layout_(Layout{std::move(pieces)}) {}

  size_t read(uint64_t offset, std::span<char> into) override;
  uint64_t size() override;
  void uncache() override {}
  File* localFile() override { return nullptr; }
  const std::vector<RemotePiece>& pieces() { return layout().pieces; }

 private:
  struct Layout {
    std::vector<RemotePiece> pieces;
    uint64_t startAt = 0;  // in the stub
    uint64_t startBytes = 0;
  };

  const Layout& layout();

  FileSystem& disk_;
  const std::string path_;
  const std::unique_ptr<File> stub_;
  std::mutex mutex_;
  std::optional<Layout> layout_;
};

}  // namespace tidings
