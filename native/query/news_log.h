// Every verdict in the order it was given: the stored articles merged with the recent refusals.
// Nothing is written for it, so it cannot disagree with the store.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/event_log.h"
#include "site/policy.h"

namespace tidings {

struct LogLine {
  Verdict verdict = Verdict::accepted;
  std::string id;
  std::string detail;
  EventContext context;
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

class NewsLog {
 public:
  NewsLog(Store& store, const Policy& policy, EventLog& refusals)
      : store_(store), policy_(policy), refusals_(refusals) {}

  LogPage read(LogPlace from, size_t limit) { return merge(from, end(), limit); }
  LogPage tail(size_t count);

 private:
  LogPlace end();
  std::vector<std::pair<uint64_t, LogLine>> acceptedLines(std::span<const uint64_t> sequences);
  LogPage merge(LogPlace from, LogPlace end, size_t limit);

  Store& store_;
  const Policy& policy_;
  EventLog& refusals_;
};

}  // namespace tidings
