// Applies the log to a catalog, from its checkpoint on, and finds what the log has lost. It changes no file.
#pragma once

#include "catalog/catalog.h"

namespace tidings {

struct Replayed {
  struct Loss {
    enum class Kind : uint8_t { missing, cut, rot };

    Kind kind;
    uint32_t segment;
    std::string cause;  // to follow the segment's name
  };

  std::vector<Loss> losses;
  uint64_t mayHaveLost = 0;  // the most articles that they can have held
  uint32_t lastSegment = 0;
  // Unless the last segment is missing, cut or compressed: where its sound records end, and those that may not have
  // been synced.
  std::optional<Position> end;
  std::string unsure;
};

// `known` is how far the log is known to have been synced.
Replayed replayLog(const Segments& segments, Position from, const LogEnd& known, Catalog& catalog);

}  // namespace tidings
