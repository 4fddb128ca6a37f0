// Posting: the duties of an injecting agent (RFC 5537 section 3.5).
#pragma once

#include "intake/candidate.h"

namespace tidings {

struct Poster {
  std::string name;
  bool trusted = false;  // may approve, and send any control message
};

struct Posted {
  Verdict verdict = Verdict::accepted;
  std::string id;
  std::string detail;
  std::vector<std::string> links;
};

// Completes a proto-article, files it, and returns once it is durable.
Posted post(Relay& relay, const Origin& origin, const Poster& poster, std::string_view text, Stopwatch& watch);

}  // namespace tidings
