// Moves INN's articles, a group at a time. It compares INN's numbers with those here, so it can be run again at any
// point: it fetches what is lacking, and removes what INN has removed since it was fetched.
#pragma once

#include "transfer/inn_source.h"

namespace tidings {

struct InnArticlesRequest {
  ImportRequest import;
  std::string active;  // INN's
  std::string marks;   // as the last run gave them
  bool dryRun = false;
};

struct InnArticlesReport {
  ImportReport import;
  uint64_t expected = 0;  // numbers between the marks of INN's active
  uint64_t listed = 0;    // numbers that the source has
  uint64_t clashing = 0;  // of those wanted, used here already
  uint64_t wanted = 0;    // numbers that were lacking; a dry run counts a crosspost in each of its groups
  uint64_t gone = 0;      // between the listing and the fetch
  uint64_t removed = 0;   // here, since INN no longer has them
  uint64_t spared = 0;    // likewise gone from INN, but too many to believe
  std::string marks;      // a line for each group: its name, and the number up to which all has been fetched once
  std::string stopped;    // why it ended early
};

// Returns once all of it is durable. `history` may be null. The progress is in numbers, in place of files.
InnArticlesReport moveInnArticles(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                                  EventLog& remarks, const InnArticlesRequest& request, InnSource& source,
                                  InnHistoryText* history, ImportProgress& progress, Stopwatch& watch);

}  // namespace tidings
