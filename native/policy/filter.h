// The operator's filters. Each takes time linear in the article.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/ngmatch.h"

namespace tidings {

struct FilterRule {
  std::string name;
  std::string kind;  // size, crossposts, binaries, path, header or flood
  bool refuses = false;
  std::string groups;   // patterns
  uint64_t limit = 0;   // of bytes, groups, encoded bytes or copies
  std::string header;   // its name
  std::string pattern;  // for Path, several with commas between
  uint64_t minutes = 0;
};

// What the filters found in one article without the store's lock.
struct Suspicion {
  uint64_t rules = 0;  // a bit for each that hit, or for a flood, that counts it
  uint64_t body = 0;   // a print
};

class Filter {
 public:
  // Throws BadRequest.
  explicit Filter(FilterRule given);

  // For a flood, whether the article counts. Thread-safe.
  [[nodiscard]] bool suspects(std::string_view article, const Headers& headers, Suspicion& suspicion) const;
  // Called for each suspect, one at a time and in order. A flood counts it, but not in a dry run.
  bool confirms(const Suspicion& suspicion, int64_t nowMs, bool dryRun = false);
  // What is wrong with an article that was confirmed.
  [[nodiscard]] std::string complaint(std::string_view article, const Headers& headers) const;

  FilterRule rule;

 private:
  enum class Kind : uint8_t { size, crossposts, binaries, path, header, flood };
  struct Seen {
    uint64_t body = 0;
    uint32_t since = 0;  // in seconds
    uint32_t copies = 0;
  };

  [[nodiscard]] bool covers(const Headers& headers) const;
  [[nodiscard]] std::string_view bannedEntry(std::string_view path) const;

  Kind kind_;
  Patterns groups_;
  std::vector<Glob> globs_;
  std::vector<Seen> seen_;
};

class Filters {
 public:
  static constexpr size_t kMost = 64;

  explicit Filters(const std::vector<FilterRule>& rules);

  [[nodiscard]] Suspicion inspect(std::string_view article, const Headers& headers) const;

  std::vector<Filter> all;
};

}  // namespace tidings
