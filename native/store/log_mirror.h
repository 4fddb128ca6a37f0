// Keeps a standby's store in step with the bucket. The server puts the log's new bytes into its files, and this applies
// their records by the code that replays the log at a start. So the standby has the site's own numbers.
#pragma once

#include "store/log_copy.h"

namespace tidings {

class LogMirror {
 public:
  // The store must refuse changes of its own.
  explicit LogMirror(Store& store) : store_(store) {}

  // The files must be durable up to there. Throws BadData at a record that is not sound.
  void applyUpTo(Position end);
  // These two are for a segment that the site has written again, and one that it has deleted.
  void replaceByStub(const RemoteCopy& copy);
  void remove(uint32_t number);

 private:
  void applySegment(Position from, uint32_t to);
  void checkpointBeyond(uint32_t number);

  Store& store_;
};

struct ListedSegment {
  uint32_t number = 0;
  SegmentFile file;
  std::string firstKey;  // of a remote one
};

// The rest are for a store that need not be open.
std::vector<ListedSegment> listSegments(FileSystem& disk, const std::string& folder);
void writeStub(FileSystem& disk, const std::string& folder, const RemoteCopy& copy);
// Puts a segment's file beside its stub. Throws TryLater unless every record comes sound.
void fetchSegment(FileSystem& disk, const std::string& folder, uint32_t number);

}  // namespace tidings
