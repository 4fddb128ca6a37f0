// All that is known from the log: history, groups and feeds. It changes only as a record says,
// by the same calls when a record is written and when it is replayed. Not thread-safe.
#pragma once

#include <string>
#include <vector>

#include "catalog/early_keys.h"
#include "catalog/feeds.h"
#include "catalog/groups.h"
#include "catalog/history.h"
#include "catalog/inn_history.h"
#include "catalog/occupancy.h"
#include "log/segments.h"

namespace tidings {

struct Totals {
  uint64_t nextSequence = 1;
  uint64_t lastRun = 0;
  uint64_t linksGone = 0;
  int64_t forgottenDate = 0;  // the latest date of any article whose ID was forgotten by age
};

struct Amount {
  uint64_t articles = 0;
  uint64_t bytes = 0;
};

// History's entry for an article at that place in the log.
Entry entryFor(const ArticleHead& head, Position position, size_t recordBytes);

class Catalog {
 public:
  // `segments` only names files in reports.
  explicit Catalog(const Segments& segments) : segments_(segments) {}
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog() = default;

  void apply(const Record& record, Position position);
  // The last step of apply() for an article. A writer calls it directly, and is spared decoding what it has in hand.
  void addArticle(const ArticleRecord& record, Position position, size_t recordBytes);

  // Outside apply(), these are for loading a checkpoint and for mending damage, after which one is written.
  void defineGroups(const Definitions& definitions);
  void mark(const Mark& mark);
  void recountFeeds();

  // Builds the indexes that live in memory only, once the pages of history are loaded.
  void buildIndexes();
  // Keeps a report of damage for the operator; only the latest are kept.
  void report(std::string problem);

  // With the counts up to date. They follow from history, so this changes nothing that a record says.
  Feeds& talliedFeeds() {
    feeds.tally(totals.nextSequence);
    return feeds;
  }

  History history;
  Groups groups;
  Feeds feeds{history};
  EarlyKeys earlyKeys;
  std::shared_ptr<const InnHistory> innHistory;  // null if there is none; it has its own file, and no records
  Totals totals;
  Occupancy occupancy;
  Amount live;
  Amount held;
  std::vector<std::string> problems;

 private:
  void remember(const Remembered& remembered);
  void defineSites(const Definitions& definitions);
  void requeue(uint32_t site, std::span<const uint64_t> sequences);
  void move(uint64_t sequence, Position position);
  void recoverGroups(const ArticleRecord& record);
  void obey(const ArticleHead& head, const Extras& extras);
  void index(const Entry& entry, std::span<const Link> links, uint64_t sequence);
  void unlink(Link& link);
  Amount& amountOf(const Entry& entry) { return entry.state == State::live ? live : held; }

  const Segments& segments_;
};

}  // namespace tidings
