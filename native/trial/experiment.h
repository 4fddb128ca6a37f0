// The paper's climb from the slow way to the quick one. The core has no slow paths: each slow step drives it
// wastefully.
#pragma once

#include <string>

#include "system/file_system.h"
#include "trial/cost.h"

namespace tidings {

struct Way {
  bool rereadPolicy = false;  // for each article
  bool syncEach = false;      // and not once a batch
  bool files = false;         // a file for each article, besides the log
};

struct TrialInput {
  std::string folder;  // holds sys, active, and batch-0, batch-1 and so on
  size_t batches = 1;
  bool cold = false;  // those files are first dropped from the cache
};

// Files the batches in a new store in `scratch`, which must be empty. Throws unless every article is accepted.
Cost fileArticles(FileSystem& disk, const TrialInput& input, const std::string& scratch, const Way& way);

// Only finds the sites whose patterns match each article, with the bitmap or by matching directly.
// Throws if the two disagree.
Cost matchArticles(FileSystem& disk, const TrialInput& input, bool bitmap, size_t passes);

}  // namespace tidings
