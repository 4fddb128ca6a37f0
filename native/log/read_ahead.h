// For a reader who goes through much of the log in order: other threads read the stretches that come next, past the
// page cache. That is several times as fast as filling the cache, and a backlog does not push out what newsreaders use.
// Whatever is cached already, is compressed, is not read in order, or cannot be had this way, is read as usual.
// For one thread.
#pragma once

#include <deque>
#include <future>

#include "log/segments.h"
#include "system/huge_page.h"

namespace tidings {

class ReadAhead {
 public:
  static constexpr uint32_t kStretchBytes = HugePage::kBytes;

  explicit ReadAhead(const Segments& segments) : segments_(segments) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // Whether the stretch that `first` lies in also holds all the bytes at `later`.
  static bool inOneStretch(Position first, Position later, uint32_t bytes) {
    return stretchOf(later) == stretchOf(first) &&
           stretchOf({later.segment, later.offset + bytes - 1}) == stretchOf(first);
  }

  // As many bytes of the segment as fit `room`, unless it ends first. They are either there or in this object's own
  // memory, which is good until a read touches another stretch. Nothing from `durable` on is read ahead.
  std::string_view read(SegmentReader& segment, Position at, std::span<char> room, Position durable);

 private:
  struct Stretch {
    Position start;
    std::unique_ptr<HugePage> buffer;
    std::future<size_t> reading;  // after the buffer, since its destructor waits for the read
    size_t bytes = 0;
  };

  static Position stretchOf(Position at) { return {at.segment, at.offset / kStretchBytes * kStretchBytes}; }

  void weigh(Position at, size_t bytes);
  std::string_view bytesFrom(File& segment, Position at, Position durable);
  void begin(File& segment, Position start);
  std::unique_ptr<HugePage> takeBuffer();

  const Segments& segments_;
  Position end_;        // of the last read
  int64_t credit_ = 0;  // grows with what is read, and shrinks with what is skipped
  int buffers_ = 0;
  std::vector<std::unique_ptr<HugePage>> spare_;
  std::deque<Stretch> stretches_;  // neighbours, in one segment
};

}  // namespace tidings
