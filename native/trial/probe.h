// What a volume charges for the calls that a news system makes. Each works in `scratch`, which must be empty.
#pragma once

#include <string>
#include <vector>

#include "system/file_system.h"
#include "trial/cost.h"

namespace tidings {

// Median seconds for one call, in a folder of so many entries.
struct FolderCosts {
  uint64_t entries = 0;
  double create = 0;  // with a write of 2 KiB
  double stat = 0;
  double unlink = 0;
  Cost all;  // counted in rounds of the three
};

std::vector<FolderCosts> probeFolders(FileSystem& disk, const std::string& scratch);

// Appends of 4 KiB, each synced.
Cost probeSync(FileSystem& disk, const std::string& scratch);

// Scattered reads of 64 KiB from a file that is not in the cache, counted in bytes, by 1, 2, 4, 8 and 16 readers.
std::vector<std::pair<unsigned, Cost>> probeReads(FileSystem& disk, const std::string& scratch, uint64_t fileBytes);

}  // namespace tidings
