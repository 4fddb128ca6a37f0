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

}  // namespace tidings
