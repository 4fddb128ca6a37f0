// What the site would do with one article that a neighbour sent, found by filing it dry.
#pragma once

#include "intake/intake.h"
#include "query/trace.h"

namespace tidings {

struct PolicyTest {
  struct OfGroup {
    std::string name;
    std::string flag;        // empty unless it is active
    size_t explistLine = 0;  // 0 if no line fits
    std::string explistText;
  };

  Verdict verdict = Verdict::accepted;
  std::string detail;
  bool wanted = false;  // it would be accepted if its Message-ID were new and its date were now
  std::string reason;
  std::vector<std::string> filedIn;        // if it is wanted
  std::vector<std::string_view> supplied;  // the headers that the input lacked, and that were made up
  std::vector<OfGroup> groups;
  std::vector<SiteTrace> sites;
};

// `input` is a list of groups, or an article. Throws BadRequest if it is neither, or if `sysText` has errors.
PolicyTest testPolicy(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                      std::string_view input, std::string_view sysText);

}  // namespace tidings
