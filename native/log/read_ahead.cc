#include "log/read_ahead.h"

#include <algorithm>
#include <atomic>
#include <system_error>

#include "system/errors.h"

namespace tidings {
namespace {

constexpr int64_t kStretchesAtOnce = 3;
// Of all readers together, so that any number who stall hold little memory. One reader keeps a device busy.
constexpr int kMostStretchBuffers = 6;
std::atomic<int> stretchBuffers = 0;

// Each megabyte that is read earns one stretch. The credit lasts while a sixteenth of what goes by is wanted.
constexpr int64_t kCreditPerByte = 16;
constexpr int64_t kCreditPerStretch = kCreditPerByte << 20;
constexpr int64_t kMostCredit = (kCreditPerStretch * (kStretchesAtOnce + 1)) - 1;

}  // namespace

ReadAhead::~ReadAhead() { stretchBuffers -= buffers_; }

std::string_view ReadAhead::read(SegmentReader& segment, Position at, std::span<char> room, Position durable) {
  File* const file = segment.plainFile();
  if (file == nullptr) return {room.data(), segment.read(at.offset, room)};
  weigh(at, room.size());
  for (uint32_t done = 0;;) {
    const std::string_view piece =
        bytesFrom(*file, {at.segment, at.offset + done}, durable).substr(0, room.size() - done);
    if (piece.size() == room.size()) return piece;
    if (piece.empty()) return {room.data(), done + segment.read(at.offset + done, room.subspan(done))};
    done += static_cast<uint32_t>(piece.copy(room.data() + done, piece.size()));
    if (done == room.size()) return {room.data(), done};
  }
}

void ReadAhead::weigh(Position at, size_t bytes) {
  const int64_t skipped = at.offset - (at.segment == end_.segment ? end_.offset : 0);
  const int64_t before = at < end_ ? 0 : std::max<int64_t>(credit_ - skipped, 0);
  credit_ = std::min(before + (kCreditPerByte * static_cast<int64_t>(bytes)), kMostCredit);
  end_ = {at.segment, at.offset + static_cast<uint32_t>(bytes)};
}

// To the end of the stretch; empty if it has not been read ahead.
std::string_view ReadAhead::bytesFrom(File& segment, Position at, Position durable) {
  const Position start = stretchOf(at);
  for (; !stretches_.empty() && stretches_.front().start != start; stretches_.pop_front()) {
    Stretch& passed = stretches_.front();
    if (passed.reading.valid()) passed.reading.wait();
    if (passed.buffer) spare_.push_back(std::move(passed.buffer));
  }
  while (std::ssize(stretches_) < credit_ / kCreditPerStretch) {
    const uint32_t next = start.offset + (static_cast<uint32_t>(stretches_.size()) * kStretchBytes);
    if (Position{at.segment, next + kStretchBytes} > durable) break;
    begin(segment, {at.segment, next});
  }
  if (stretches_.empty()) return {};
  Stretch& stretch = stretches_.front();
  if (stretch.reading.valid()) stretch.bytes = stretch.reading.get();
  if (at.offset - start.offset >= stretch.bytes) return {};
  return std::string_view(stretch.buffer->span().data(), stretch.bytes).substr(at.offset - start.offset);
}

// A failure here, such as of a segment that has just been deleted, leaves the stretch to the usual read.
// One that has just been compressed gives bytes that fail their checksums, and those are read again as usual too.
void ReadAhead::begin(File& segment, Position start) {
  Stretch& stretch = stretches_.emplace_back();
  stretch.start = start;
  if (segment.isMostlyCached(start.offset, kStretchBytes)) return;
  stretch.buffer = takeBuffer();
  if (!stretch.buffer) return;
  try {
    stretch.reading = std::async(std::launch::async, [this, start, into = stretch.buffer->span()]() -> size_t {
      try {
        return segments_.openPastCache(start.segment)->read(start.offset, into);
      } catch (const TryLater&) {
        return 0;
      }
    });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): no thread could be made
  }
}

// Null if there is none to be had.
std::unique_ptr<HugePage> ReadAhead::takeBuffer() {
  std::unique_ptr<HugePage> buffer;
  if (!spare_.empty()) {
    buffer = std::move(spare_.back());
    spare_.pop_back();
  } else if (++stretchBuffers > kMostStretchBuffers) {
    --stretchBuffers;
  } else {
    ++buffers_;
    buffer = HugePage::make();
  }
  return buffer;
}

}  // namespace tidings
