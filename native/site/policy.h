// Checks a policy file, says what it would change, and puts it in force between two articles.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "site/site.h"

namespace tidings {

// A count of names, with the first few.
struct Sample {
  uint64_t count = 0;
  std::vector<std::string> names;

  void add(std::string_view name) {
    if (++count <= 20) names.emplace_back(name);
  }
};

struct SiteEffect {
  std::string site;
  std::string_view change;  // added, removed, renamed or changed
  Sample gains;             // of active groups
  Sample losses;
};

struct Review {
  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;
  std::vector<SiteEffect> sites;  // of sys
  Sample added;                   // of active, from here on
  Sample removed;
  Sample changed;
};

// These change nothing.
Review reviewSys(Relay& relay, std::string_view text);
Review reviewActive(Relay& relay, std::string_view text);
Review reviewExplist(Relay& relay, std::string_view text);

// These return once the change is durable, and throw BadRequest if the text has errors.
void applySys(Relay& relay, std::string_view text, uint32_t revision);
void applyActive(Relay& relay, std::string_view text, uint32_t revision);
// Nothing of explist is stored in the log, so it is applied at every start.
void applyExplist(Relay& relay, std::string_view text, uint32_t revision);

struct LiveActive {
  std::string text;
  uint64_t tag = 0;  // changes with the names and flags, but not with the marks
};

// The active file as last saved, with today's marks and with the groups that have been created since.
LiveActive liveActive(Relay& relay, std::string_view saved);

// Throws the first error as BadRequest.
inline void requireSound(const Diagnostics& diagnostics, const std::string& file) {
  if (diagnostics.errors.empty()) return;
  const Diagnostic& first = diagnostics.errors.front();
  throw BadRequest(file + ", line " + std::to_string(first.line) + ": " + first.message);
}

}  // namespace tidings
