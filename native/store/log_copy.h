// What the server needs of a store to copy it to a bucket, and to keep old segments only there. Thread-safe.
#pragma once

#include "store/store.h"

namespace tidings {

// A durable place in the log, with all that a restore to that place needs of the log.
struct LogCut {
  Position position;
  uint64_t nextSequence = 0;
  uint32_t sysRevision = 0;
  uint32_t activeRevision = 0;
  SegmentFiles segments;  // the last one ends at the position
};

// Quick to get, and tells whether there is anything to do.
struct CopyOutlook {
  Position end;
  uint64_t segmentsEdition = 0;
  uint64_t checkpointEdition = 0;
  uint64_t localBytes = 0;
  bool awaited = false;  // an article has been waiting for the copy
};

// One file of a segment. Compression makes another, with another checksum; that of a plain one is 0.
struct SegmentVersion {
  uint32_t number = 0;
  uint64_t bytes = 0;
  bool compressed = false;
  uint32_t checksum = 0;

  [[nodiscard]] bool isOf(const SegmentFile& file) const {
    return file.compressed == compressed && file.checksum == checksum;
  }
};

struct RemoteCopy : SegmentVersion {
  std::vector<RemotePiece> pieces;
};

// The stub for a copy. It reads a compressed one's start from `source`.
std::string stubOf(const Segments& segments, const RemoteCopy& copy, SegmentSource& source);

class LogCopy {
 public:
  explicit LogCopy(Store& store) : store_(store) {}

  CopyOutlook outlook();
  // It also proposes the numbers to reserve. Call confirmCut() once a manifest names it.
  LogCut cut();
  void confirmCut();
  // Of the group that has the fewest.
  [[nodiscard]] uint64_t numbersLeft() const;
  [[nodiscard]] uint64_t localBytes() const { return store_.segments_.localBytes(); }
  [[nodiscard]] SegmentFiles segments() const { return store_.segments_.files(); }
  void setFailing(bool failing) { store_.limits_.setFailing(failing); }
  void refuseChanges(std::string cause) { store_.log_.refuseChanges(std::move(cause)); }

  // Hard-links the last checkpoint's files into an empty folder, and returns its position.
  Position linkCheckpoint(const std::string& folder);
  // Reads that file from `from` on, into some part of `room`. If the rest does not fit, it ends between two records
  // or blocks where it can. Throws TryLater if the file has been replaced.
  std::string_view readPiece(const SegmentVersion& version, uint64_t from, std::span<char> room);

  // Begins a new segment if the newest has that many bytes, so that it can leave the disk.
  void finishSegmentOver(uint64_t bytes);
  // These two return false if the segment is no longer that file, or is the one being written.
  bool leaveToBucket(const RemoteCopy& copy);
  // `path` is of a durable file on the store's volume, which is moved.
  bool takeBack(const SegmentVersion& version, const std::string& path);

 private:
  Store& store_;
};

}  // namespace tidings
