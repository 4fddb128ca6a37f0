// Recent refusals, for traces and the news log, in files of bounded total size. Routine notes
// (duplicate, accepted) have files of their own, so that a flood of them does not push the telling ones out.
// Nothing here is synced, and a failed write loses only the notes in it. Thread-safe.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "article/verdict.h"
#include "log/serial.h"
#include "system/file_system.h"
#include "system/siphash.h"

namespace tidings {

// What the refusals of one turn have in common.
struct Occasion {
  int64_t timeMs = 0;
  uint64_t run = 0;
  uint32_t sysRevision = 0;
  uint32_t activeRevision = 0;
  std::string source;
};

struct Refusal {
  uint64_t serial = 0;
  uint64_t beforeSequence = 0;  // places it among the accepted articles
  Verdict verdict = Verdict::malformed;
  std::string id;
  std::string detail;
  Occasion occasion;
};

class Refusals {
 public:
  Refusals(FileSystem& disk, const std::string& folder, uint64_t fileBytes);

  // A turn's refusals are noted and then flushed by one thread, which holds the store's lock throughout.
  void note(uint64_t beforeSequence, Verdict verdict, const Hash128& hash, std::string_view id,
            std::string_view detail);
  void flush(const Occasion& occasion);
  // Also under the store's lock.
  [[nodiscard]] uint64_t nextSerial() const { return nextSerial_; }
  [[nodiscard]] uint64_t lastRunAtStart() const { return lastRun_; }

  // The latest `limit` for one ID, oldest first.
  std::vector<Refusal> find(const Hash128& hash, size_t limit);
  // The first `limit` with serial numbers in [from, to).
  std::vector<Refusal> read(uint64_t from, uint64_t to, size_t limit);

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
  void write(Ring& ring, const Occasion& occasion);
  void visit(const Ring& ring, uint64_t from, const Visit& each);
  std::string contentsOf(const Ring& ring, uint64_t file);
  static size_t visitBlocks(std::string_view contents, const Visit& each);

  FileSystem& disk_;
  const uint64_t fileBytes_;
  std::mutex mutex_;
  std::array<Ring, 2> rings_;
  uint64_t nextSerial_ = 1;
  uint64_t lastRun_ = 0;
};

}  // namespace tidings
