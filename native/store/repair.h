// Changes to a store that is not open: mending it, and making a restored copy a site of its own.
#pragma once

#include "store/check.h"

namespace tidings {

// Copies each damaged stretch of the log into the folder `damaged`, gives up the articles there, rebuilds damaged
// indexes from the log, and deletes the damaged segments. Returns what it did, in words.
std::vector<std::string> repairStore(FileSystem& disk, const std::string& folder);

// Begins a new epoch, and raises every high mark by `gap`.
void renewStore(FileSystem& disk, const std::string& folder, uint64_t gap);

// Every group skips so many numbers, and so does each that is made later: the site that this one replaces may have
// made it too.
void skipNumbers(FileSystem& disk, const std::string& folder, uint64_t count);

}  // namespace tidings
