// A mapped segment, read record by record.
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
  SegmentScan(FileSystem& disk, const Segments& segments, uint32_t number, uint32_t mostBytes = UINT32_MAX)
      : mapping_(disk.map(segments.pathOf(number))),
        mostBytes_(mostBytes),
        number_(number),
        salt_(segments.saltOf(number)) {
    soundHead_ = unseal(kSegmentMagic, bytes(), segments.pathOf(number)).has_value();
  }

  [[nodiscard]] std::string_view bytes() const { return mapping_->bytes().substr(0, mostBytes_); }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(bytes().size()); }
  [[nodiscard]] bool soundHead() const { return soundHead_; }

  // How far the commit markers from `from` on say that the segment was synced.
  [[nodiscard]] uint32_t syncedLength(uint32_t from) const {
    uint32_t synced = from;
    const auto note = [&](const Record& record, Position /*position*/) {
      const Position marker =
          record.type == RecordType::commit ? ByteReader(record.payload).take<Position>() : Position{0, 0};
      if (marker.segment == number_) synced = std::max(synced, marker.offset);
    };
    walk(from, size(), note, [](uint32_t /*from*/, uint32_t /*to*/) {});
    return synced;
  }

  // Calls `visit(record, position)` for each sound record, and `rot(from, to)` for each flaw that starts below
  // `synced`. Returns where it stopped: the end, or the first flaw from `synced` on.
  template <typename Visit, typename Rot>
  uint32_t walk(uint32_t offset, uint32_t synced, Visit visit, Rot rot) const {  // NOLINT(modernize-use-nodiscard)
    while (offset < size()) {
      if (const auto record = recordAt(offset)) {
        visit(*record, Position{number_, offset});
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
  [[nodiscard]] std::optional<Record> recordAt(uint32_t offset) const {
    return readRecord(bytes().substr(offset), salt_, offset);
  }

  std::unique_ptr<Mapping> mapping_;
  uint32_t mostBytes_;
  uint32_t number_;
  uint32_t salt_;
  bool soundHead_ = false;
};

}  // namespace tidings
