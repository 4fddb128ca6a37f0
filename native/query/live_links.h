// The links that have not gone, for the search index to compare its own with. Links only ever go, so a block of
// sequence numbers whose count agrees has not changed. Both calls answer once what they saw is durable.
#pragma once

#include <map>
#include <vector>

#include "store/store.h"

namespace tidings {

// By sequence number divided by `blockSize`, for the articles before `to`. Blocks without any are left out.
std::map<uint64_t, uint64_t> countLiveLinks(Store& store, uint64_t to, uint64_t blockSize);

// For each live article in [from, to), its groups.
std::map<uint64_t, std::vector<uint32_t>> listLiveLinks(Store& store, uint64_t from, uint64_t to);

}  // namespace tidings
