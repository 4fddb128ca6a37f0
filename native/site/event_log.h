// Recent events that leave no record in the store, for traces and the news log, in files of bounded total size. Routine
// ones (duplicate, accepted) have files of their own, so that a flood of them does not push the telling ones out.
// Nothing here is synced, and a failed write loses only the events in it. Thread-safe.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "article/verdict.h"
#include "log/serial.h"
#include "store/transaction.h"
#include "system/clock.h"

namespace tidings {

// What the events of one transaction have in common.
struct EventContext {
  int64_t timeMs = 0;
  uint64_t run = 0;
  uint32_t sysRevision = 0;
  uint32_t activeRevision = 0;
  std::string source;
};

struct Event {
  uint64_t serial = 0;
  uint64_t beforeSequence = 0;  // places it among the accepted articles
  Verdict verdict = Verdict::malformed;
  std::string id;
  std::string detail;
  EventContext context;
};

class EventLog {
 public:
  EventLog(FileSystem& disk, const std::string& folder, uint64_t fileBytes, Clock clock);

  // Events are noted and flushed within one transaction, which gives them their place among the accepted articles.
  void note(const Transaction& transaction, Verdict verdict, const Hash128& hash, std::string_view id,
            std::string_view detail);
  void flush(const Transaction& transaction, uint64_t run, const std::string& source);
  [[nodiscard]] uint64_t nextSerial(const ReadView& /*view*/) const { return nextSerial_; }
  [[nodiscard]] uint64_t lastRunAtStart() const { return lastRun_; }

  // The latest `limit` for one ID, oldest first.
  std::vector<Event> find(const Hash128& hash, size_t limit);
  // The first `limit` with serial numbers in [from, to).
  std::vector<Event> read(uint64_t from, uint64_t to, size_t limit);

 private:
  struct Note;
  using Visit = std::function<bool(const Note&)>;

  struct Ring {
    std::string prefix;
    std::deque<uint64_t> files;  // each named by its first serial number
    std::unique_ptr<File> open;
    uint64_t size = 0;
    ByteWriter pending;
    uint64_t firstPending = 0;
  };

  void reopen(Ring& ring);
  void write(Ring& ring, const EventContext& context);
  void visit(const Ring& ring, uint64_t from, const Visit& each);
  std::string contentsOf(const Ring& ring, uint64_t file);
  static size_t visitBlocks(std::string_view contents, const Visit& each);

  FileSystem& disk_;
  const uint64_t fileBytes_;
  const Clock clock_;
  std::mutex mutex_;
  std::array<Ring, 2> rings_;
  uint64_t nextSerial_ = 1;
  uint64_t lastRun_ = 0;
};

struct Events {
  EventLog refusals;
  EventLog remarks;  // what happened to accepted articles later: the source is the neighbour that replied, if any
};

}  // namespace tidings
