// A segment, read record by record, with about a megabyte of it in memory.
#pragma once

#include <algorithm>
#include <memory>

#include "log/records.h"
#include "log/sealed_file.h"
#include "log/segments.h"
#include "log/serial.h"

namespace tidings {

class SegmentScan {
 public:
  // Throws BadData if a later version wrote it. A segment that is still being written needs `mostBytes`, since its
  // zeros may be cut off at any time.
  SegmentScan(std::shared_ptr<SegmentReader> reader, const std::string& path, uint32_t mostBytes = UINT32_MAX)
      : reader_(std::move(reader)), size_(static_cast<uint32_t>(std::min<uint64_t>(reader_->length(), mostBytes))) {
    const std::string head = copy(0, kFirstRecordOffset);
    // A compressed file that has lost both copies of its head looks plain. It is damaged, and of no later version.
    const bool wasCompressed =
        head.size() >= sizeof(FileHead) && load<FileHead>(head.data()).length == sizeof(CompressedHead);
    soundHead_ = !wasCompressed && unseal(kSegmentMagic, head, path).has_value();
  }
  SegmentScan(const Segments& segments, uint32_t number, uint32_t mostBytes = UINT32_MAX)
      : SegmentScan(segments.openAlone(number), segments.pathOf(number), mostBytes) {}

  [[nodiscard]] SegmentReader& reader() const { return *reader_; }
  [[nodiscard]] uint32_t size() const { return size_; }
  [[nodiscard]] bool soundHead() const { return soundHead_; }

  [[nodiscard]] std::string copy(uint32_t from, uint32_t to) const {
    std::string bytes(std::min(to, size_) - std::min(from, size_), '\0');
    bytes.resize(reader_->read(from, bytes));
    return bytes;
  }

  // How far the commit markers from `from` on say that the segment was synced.
  uint32_t syncedLength(uint32_t from) {
    uint32_t synced = from;
    const auto note = [&](const Record& record, Position position) {
      const Position marker =
          record.type == RecordType::commit ? ByteReader(record.payload).take<Position>() : Position{0, 0};
      if (marker.segment == position.segment) synced = std::max(synced, marker.offset);
    };
    walk(from, size(), note, [](uint32_t /*from*/, uint32_t /*to*/) {});
    return synced;
  }

  // Calls `visit(record, position)` for each sound record, which is good for that call, and `rot(from, to)` for each
  // flaw that starts below `synced`. Returns where it stopped: the end, or the first flaw from `synced` on.
  template <typename Visit, typename Rot>
  uint32_t walk(uint32_t offset, uint32_t synced, Visit visit, Rot rot) {
    while (offset < size()) {
      if (const auto record = recordAtOrAgain(offset)) {
        visit(*record, Position{reader_->head().number, offset});
        offset += static_cast<uint32_t>(recordSize(record->payload.size()));
        continue;
      }
      if (offset >= synced) break;
      const uint32_t from = offset;
      while (offset < std::min(synced, size()) && !recordAt(offset)) offset += 8;
      offset = std::min({offset, synced, size()});
      rot(from, offset);
    }
    return offset;
  }

 private:
  static constexpr size_t kWindowBytes = size_t{1} << 20;

  std::optional<Record> recordAt(uint32_t offset) {
    const uint32_t salt = reader_->head().salt;
    const size_t size = sizeOfRecord(bytesAt(offset, sizeof(RecordHead)), salt, offset);
    return size == 0 ? std::nullopt : readRecord(bytesAt(offset, size), salt, offset);
  }

  // Bytes from the bucket may have been damaged on their way, and a repair would give up their articles.
  std::optional<Record> recordAtOrAgain(uint32_t offset) {
    if (auto record = recordAt(offset); record || !reader_->remote()) return record;
    window_ = {};
    return recordAt(offset);
  }

  // At least `count` of them, unless the segment ends first.
  std::string_view bytesAt(uint32_t offset, size_t count) {
    const size_t left = size_ - offset;
    if (offset < windowAt_ || offset + std::min(count, left) > windowAt_ + window_.size()) {
      window_ = {};
      const std::span<char> room = buffer_.atLeast(std::min(std::max(count, kWindowBytes), left));
      window_ = {room.data(), reader_->read(offset, room)};
      windowAt_ = offset;
    }
    return window_.substr(offset - windowAt_);
  }

  std::shared_ptr<SegmentReader> reader_;
  uint32_t size_;
  bool soundHead_ = false;
  Buffer buffer_;
  std::string_view window_;
  uint32_t windowAt_ = 0;
};

}  // namespace tidings
