// The explist file: how long each group keeps its articles, where they go then, and how long IDs are remembered.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "policy/pattern_index.h"
#include "policy/text.h"

namespace tidings {

constexpr int64_t kNever = INT64_MAX;
constexpr int64_t kMsPerDay = 86'400'000;

// Ages in milliseconds.
struct Times {
  int64_t min = 0;
  int64_t usual = kNever;
  int64_t max = kNever;
};

struct ExplistLine {
  enum class Archiving : uint8_t { none, byGroup, flat };

  size_t line = 0;
  std::string text;
  size_t offset = 0;  // of the text in the file
  Patterns patterns;
  char moderation = 'x';
  Times times;
  Archiving archiving = Archiving::none;
  std::vector<std::string> folder;  // the way down from the archive root
};

struct Explist {
  std::vector<ExplistLine> lines;
  std::vector<Typed> typed;   // patterns, letter, times, archive, comment; the special lines too
  int64_t remember = kNever;  // the /expired/ time
};

Explist parseExplist(std::string_view text, Diagnostics& diagnostics);

// Finds the first line that fits a group. Not thread-safe.
class ExplistIndex {
 public:
  // `explist` must outlive the index.
  explicit ExplistIndex(const Explist& explist);
  // Null if none does.
  const ExplistLine* lineFor(std::string_view group, bool moderated);

 private:
  const Explist& explist_;
  std::vector<PatternIndex> parts_;  // of a few hundred lines each, so that memory grows only as the file does
  std::vector<uint64_t> row_;
};

}  // namespace tidings
