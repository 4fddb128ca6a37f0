// The flags of an entry of sys: C News's, and those of INN's newsfeeds.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "policy/ngmatch.h"

namespace tidings {

// The flag Q: the articles whose hash, modulo `parts`, plus one, is from `first` to `last`.
struct HashShare {
  uint64_t first = 0;
  uint64_t last = 0;
  uint64_t parts = 0;
  uint64_t offset = 0;   // in the MD5 of the Message-ID, from its end
  bool byteSum = false;  // the older hash
};

struct FeedFlags {
  std::string typed;  // those that decide anything, so that two versions can be compared

  bool moderatedOnly = false;         // m
  bool unmoderatedOnly = false;       // u
  std::optional<uint64_t> maxHops;    // L
  std::optional<uint64_t> maxBytes;   // <, of the article as it is sent
  std::optional<uint64_t> maxGroups;  // G, that it names

  // The router has no masks for these.
  bool hasOthers = false;
  std::optional<uint64_t> minBytes;        // >
  std::optional<uint64_t> maxPathEntries;  // H
  std::optional<uint64_t> maxFollowups;    // U
  std::optional<uint64_t> maxSpread;       // C: groups, plus the square of the groups for follow-ups
  std::vector<HashShare> shares;           // Q
  Patterns originators;                    // O
  std::string checks;                      // the letters of A
  std::string standings;                   // the letters of N

  [[nodiscard]] bool checksFor(char letter) const { return checks.find(letter) != std::string::npos; }
};

// `complain` gets a view into `text`.
using FlagComplaint = std::function<void(std::string_view place, std::string message, bool fatal)>;

// The flags that only say how INN writes a feed, and those that need its way with groups, are read only `asInInn`.
FeedFlags parseFeedFlags(std::string_view text, bool asInInn, const FlagComplaint& complain);

}  // namespace tidings
