// Brings a store's files to a known state at start, and builds the catalog from them.
#pragma once

#include <memory>
#include <string>

#include "catalog/catalog.h"
#include "log/segments.h"

namespace tidings {

// Makes the folder if need be. Throws TryLater if another process has it.
std::unique_ptr<FileLock> lockStore(FileSystem& disk, const std::string& folder);
// Reads the store's identity, making the folders and a new identity if this is its first start.
Identity openIdentity(FileSystem& disk, const std::string& folder);

// Nothing if it is missing or damaged.
std::optional<Identity> readIdentity(FileSystem& disk, const std::string& folder);
// With `compressed`, in a version that is refused by releases which would take compressed segments for damaged ones.
void writeIdentity(FileSystem& disk, const std::string& folder, const Identity& identity, bool compressed);
bool identitySaysCompressed(FileSystem& disk, const std::string& folder);
// Writes an identity with a new epoch, so that earlier cursors are refused.
Identity beginEpoch(FileSystem& disk, const std::string& folder, const Hash128& key);

struct Recovered {
  std::unique_ptr<Catalog> catalog;
  Position checkpoint;
  Position end;              // the log is durable up to here, and stops here
  bool foundDamage = false;  // the catalog then holds what no record says, and needs a checkpoint before use
};

// What lies beyond the last commit marker is synced again or, from its first flaw on, dropped.
// Damage below that marker is reported in the catalog and skipped, never truncated. So is a segment that was cut short.
// When `repairing`, it also gives up what a missing segment or a damaged page of history held.
Recovered recover(FileSystem& disk, const std::string& folder, Segments& segments, bool repairing);

// Throws TryLater if the segments, which must have been measured, need libzstd and the machine has none.
void requireZstdFor(Segments& segments, const std::string& folder);

}  // namespace tidings
