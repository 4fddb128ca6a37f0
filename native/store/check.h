// Verifies a store that nobody is writing to: a closed one, or a snapshot. It changes nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "log/format.h"
#include "system/file_system.h"

namespace tidings {

struct Flaw {
  std::string file;  // within the store
  std::string cause;
  std::string id;  // of the article, if that can still be read
  // Of damage in the log, and the bytes of the file that it covers; otherwise 0.
  uint32_t segment = 0;
  uint32_t from = 0;
  uint32_t to = 0;
};

struct CheckReport {
  uint64_t segments = 0;
  uint64_t records = 0;
  uint64_t bytes = 0;
  uint64_t entries = 0;
  uint64_t articles = 0;
  // For comparing it with the database. Each is 0 if it could not be read.
  uint64_t storeId = 0;
  uint64_t nextSequence = 0;
  uint32_t sysRevision = 0;
  uint32_t activeRevision = 0;

  std::vector<Flaw> flaws;
  std::vector<uint64_t> unsound;  // the stored articles that have no sound record
};

// With `snapshot`, the log ends at the checkpoint. Throws BadData if a later version wrote the store.
CheckReport checkStore(FileSystem& disk, const std::string& folder, bool snapshot);

// Whether every record of a sealed segment is sound.
bool isSegmentSound(FileSystem& disk, const std::string& folder, uint32_t number);

// From the head of a segment, for when the identity file is damaged.
std::optional<Hash128> keyInLog(FileSystem& disk, const std::string& folder);

}  // namespace tidings
