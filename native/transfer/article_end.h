// Finds where one article of a file ends.
#pragma once

#include "transfer/splitter.h"

namespace tidings {

struct ArticleEnd {
  Boundary boundary;
  std::optional<uint64_t> stated;  // where its own length says that it ends, if that is at this boundary
  bool statedInBytes = false;
  uint64_t bodyLines = 0;  // counted only if it has no `stated`
  std::string id;          // only if it was too long to hold, and so has been let go of
  bool tooLong = false;
  std::vector<Remark> doubts;  // without their IDs
};

// The scanner's released point is the start of `headers`. It may learn that the file is in wire format, or its title.
ArticleEnd findArticleEnd(TextScanner& scanner, Window& window, const HeaderBlock& headers, FileHabits& habits,
                          const SplitHints& hints);

}  // namespace tidings
