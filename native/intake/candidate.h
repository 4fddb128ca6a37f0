// An article on its way in, with all that can be worked out without the store.
#pragma once

#include <optional>
#include <string>

#include "article/headers.h"
#include "article/lists.h"
#include "policy/filter.h"
#include "policy/filter_script.h"
#include "system/siphash.h"

namespace tidings {

// An import feeds nothing on, leaves Path alone, and finds nothing too old.
struct ImportMode {
  bool keepNumbers = false;
  bool keepArrival = false;
  bool fromInn = false;
};

class Rehearsal;

// Who is sending.
struct Origin {
  uint64_t run = 0;
  std::string source;  // in words, for traces
  std::string peer;    // its name in sys, if it is a neighbour
  bool admin = false;  // only an admin's articles may create groups
  std::optional<ImportMode> import = std::nullopt;
  // That a peer may send; empty for any.
  Patterns groups{};               // NOLINT(readability-redundant-member-init): so that it may be left out of a list
  Rehearsal* rehearsal = nullptr;  // with one, it is a dry run, and the store is left as it is
};

// Reused from one article to the next, so that its lists keep their memory.
struct Candidate {
  // `key` is that of the store's identity.
  Candidate(const Hash128& key, const Limits& limits) : key_(key), limits_(limits) {}

  // `article` must stay good until the candidate has been filed.
  void read(std::string_view article, bool wasSalvaged);
  // For an article that was not read at all.
  void refuse(std::string_view messageId, Verdict why, std::string words);

  void refuseForSize(std::string_view messageId, uint64_t size);

  // For one that was read. Returns false, so that a check can end with it.
  bool reject(Verdict why, std::string words);

  [[nodiscard]] std::string_view id() const { return bytes.empty() ? ownId : headers[Field::messageId]; }
  // Where a control message is filed, if that group is active.
  [[nodiscard]] std::string controlGroup() const;
  // About what it will take in the log.
  [[nodiscard]] uint64_t logBytes() const { return bytes.size() + 512; }

  std::string_view bytes;
  Headers headers;
  Hash128 hash;
  std::optional<int64_t> date;
  int64_t expires = 0;
  bool salvaged = false;
  Verdict verdict = Verdict::accepted;  // so far
  std::string detail;
  std::string ownId;
  Suspicion suspicion;
  bool passedFilters = false;  // and then had to wait; they must not count it twice
  ScriptAnswer scriptAnswer;

  // Only of a cancel, or an article that supersedes another.
  std::string_view target;
  Hash128 targetHash;
  std::vector<uint64_t> keys;         // short hashes of the locks that it opens
  std::vector<uint64_t> targetLocks;  // once they have been read
  uint64_t targetSequence = 0;        // that they were read from, or 0

  // Only of an import.
  std::vector<NamedLink> oldLinks;  // where the old site had it
  int64_t oldArrivalMs = 0;
  std::string ownBytes;

 private:
  const Hash128& key_;
  const Limits& limits_;
};

}  // namespace tidings
