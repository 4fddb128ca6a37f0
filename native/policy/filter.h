// The operator's filters. Each takes time linear in the article.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/ngmatch.h"
#include "policy/similar_bodies.h"

namespace tidings {

struct FilterRule {
  std::string name;
  std::string kind;  // size, crossposts, binaries, path, header, flood, similar or rate
  bool refuses = false;
  std::string groups;   // patterns
  uint64_t limit = 0;   // of bytes, groups, encoded bytes, copies or articles
  std::string header;   // its name
  std::string pattern;  // for Path, several with commas between
  uint64_t minutes = 0;
  std::string per;     // what a rate is of: from, account, host or site
  std::string except;  // patterns for those whom a rate leaves alone
};

// What the filters found in one article without the store's lock.
struct Suspicion {
  uint64_t rules = 0;                 // a bit for each that hit, or that counts it
  uint64_t body = 0;                  // a print
  std::array<uint64_t, 4> senders{};  // prints, by what a rate is of
  std::optional<Sketch> sketch;
};

class Filter {
 public:
  // Throws BadRequest.
  explicit Filter(FilterRule given);

  // For a flood or a rate, whether the article counts. Thread-safe.
  [[nodiscard]] bool suspects(std::string_view article, const Headers& headers, Suspicion& suspicion) const;
  // Called for each suspect, one at a time and in order. A flood or a rate counts it, but not in a dry run.
  bool confirms(const Suspicion& suspicion, int64_t nowMs, bool dryRun = false);
  // What is wrong with an article that was confirmed.
  [[nodiscard]] std::string complaint(std::string_view article, const Headers& headers) const;

  // Whether both count, and count the same things. Their limits may differ.
  [[nodiscard]] bool countsLike(const Filter& other) const;
  // From now on, what either confirms is counted for both.
  void shareCountsOf(const Filter& other);

  FilterRule rule;

 private:
  enum class Kind : uint8_t { size, crossposts, binaries, path, header, flood, similar, rate };
  enum class Per : uint8_t { from, account, host, site };

  [[nodiscard]] bool covers(const Headers& headers) const;
  [[nodiscard]] std::string_view bannedEntry(std::string_view path) const;
  [[nodiscard]] bool fitsAny(std::string_view text) const;
  [[nodiscard]] std::string_view senderOf(std::string_view article, const Headers& headers) const;
  bool countsBody(const Headers& headers, Suspicion& suspicion) const;
  bool countsSender(std::string_view article, const Headers& headers, Suspicion& suspicion) const;

  Kind kind_;
  Per per_;
  Patterns groups_;
  std::vector<Glob> globs_;
  std::shared_ptr<Repeats> repeats_;
  std::shared_ptr<SimilarBodies> similar_;
};

class Filters {
 public:
  static constexpr size_t kMost = 64;

  explicit Filters(const std::vector<FilterRule>& rules);

  [[nodiscard]] Suspicion inspect(std::string_view article, const Headers& headers) const;
  // Goes on with the counts of the filters that these replace, so that an edit gives no flood a fresh allowance.
  void keepCountsOf(const Filters& earlier);

  std::vector<Filter> all;
};

}  // namespace tidings
