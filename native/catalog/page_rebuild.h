// Rebuilds damaged pages of history from the records that the log still has. The checkpoint's summary of each page
// says which of them were still stored, so nothing that had gone comes back.
#pragma once

#include "catalog/checkpoint.h"
#include "log/segments.h"

namespace tidings {

// Also builds the catalog's indexes. Returns what happened, in words.
std::string rebuildPages(const Segments& segments, const LoadedCheckpoint& loaded, Catalog& catalog);

}  // namespace tidings
