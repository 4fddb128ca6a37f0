// A scratch site with a bucket in memory. The test does what the server would: it uploads, and confirms.
#pragma once

#include "compression/filled_site.h"
#include "store/log_mirror.h"

namespace tidings {

class MemoryObjects final : public Objects {
 public:
  void read(const std::string& key, uint64_t offset, std::span<char> into) override {
    const std::scoped_lock lock(mutex_);
    ++reads;
    if (down) throw TryLater("the object store cannot be reached");
    objects_.at(key).copy(into.data(), into.size(), offset);
    if (spoils && spoils(reads)) into[into.size() / 2] ^= 1;
  }

  std::string put(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    return objects_.emplace(std::to_string(objects_.size()), bytes).first->first;
  }

  std::atomic<bool> down = false;
  std::atomic<uint64_t> reads = 0;
  std::function<bool(uint64_t read)> spoils;  // whether that read has a wrong bit

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> objects_;
};

struct BucketSite : FilledSite {
  explicit BucketSite(uint32_t segmentBytes) : FilledSite(segmentBytes) { disk.useObjects(bucket); }

  LogCopy copy() { return LogCopy(store()); }

  RemoteCopy put(uint32_t number) {
    const SegmentFile file = copy().segments().at(number);
    RemoteCopy made{{number, file.bytes, file.compressed, file.checksum}, {}};
    std::string room(6 * kBlockBytes, '\0');
    for (uint64_t at = 0; at < file.bytes; at += made.pieces.back().bytes) {
      const std::string_view piece = copy().readPiece(made, at, room);
      made.pieces.push_back({bucket->put(piece), piece.size()});
    }
    return made;
  }

  // All but the newest.
  void leaveAll() {
    for (const auto& [number, file] : copy().segments()) {
      if (number < store().end().segment && !file.remote()) copy().leaveToBucket(put(number));
    }
  }

  size_t countRemote() {
    const auto isRemote = [](const auto& one) { return one.second.remote(); };
    return static_cast<size_t>(std::ranges::count_if(copy().segments(), isRemote));
  }

  const std::shared_ptr<MemoryObjects> bucket = std::make_shared<MemoryObjects>();
};

inline void writeDurably(SimulatedDisk& disk, const std::string& path, std::string_view bytes) {
  const auto file = disk.exists(path) ? disk.open(path) : disk.create(path);
  file->write(0, bytes);
  file->sync();
  disk.syncFolder(path.substr(0, path.rfind('/')));
}

}  // namespace tidings
