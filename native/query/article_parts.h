// Articles taken apart for search and threads. Their text is left as bytes, for the server to decode.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "policy/grant.h"
#include "store/store.h"

namespace tidings {

struct ArticleParts {
  uint64_t sequence = 0;
  int64_t date = 0;
  std::string id;
  uint64_t idHash = 0;               // of 53 bits, so that JavaScript holds it as a number
  std::vector<uint64_t> references;  // likewise; the parent is last
  std::vector<uint32_t> groupIds;    // where it is still filed
  std::vector<std::string> groups;
  int charsetRule = -1;
  std::array<size_t, 5> lengths{};  // in `text`: Subject, From, Content-Type, Content-Transfer-Encoding and the body
};

struct PartsPage {
  std::vector<ArticleParts> articles;
  std::string text;  // of each, one after another
  uint64_t next = 0;
};

struct PartsWanted {
  std::vector<std::string> charsetRules;  // each is a list of groups, as in a control rule
  size_t bodyBytes = 0;                   // at most
};

// A few megabytes of the durable articles with sequence numbers in [from, to). Removed groups count, since they may be
// put back.
PartsPage followParts(Store& store, uint64_t from, uint64_t to, const PartsWanted& wanted);

// Those of them that are still here, each with the active groups that the grant allows.
PartsPage readParts(Store& store, std::span<const uint64_t> sequences, const Grant& grant, const PartsWanted& wanted);

}  // namespace tidings
