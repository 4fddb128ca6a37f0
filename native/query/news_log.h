// Every verdict in the order it was given: the stored articles merged with the recent refusals.
// Nothing is written for it, so it cannot disagree with the store.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/site.h"

namespace tidings {

struct LogLine {
  Verdict verdict = Verdict::accepted;
  std::string id;
  std::string detail;
  Occasion occasion;
  std::vector<std::string> links;
  std::vector<std::string> sites;
};

// The next sequence number and the next refusal to show.
struct LogPlace {
  uint64_t sequence = 0;
  uint64_t serial = 0;
};

struct LogPage {
  std::vector<LogLine> lines;
  LogPlace next;
  bool more = false;
};

LogPage readLog(Relay& relay, LogPlace from, size_t limit);
LogPage readLogTail(Relay& relay, size_t count);

}  // namespace tidings
