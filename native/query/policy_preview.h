// Questions about the policy: what it would do with one article, and what the bitmap says of whole hierarchies.
#pragma once

#include <optional>

#include "query/trace.h"
#include "site/policy.h"

namespace tidings {

struct PolicyTest {
  struct OfGroup {
    std::string name;
    std::string flag;        // empty unless it is active
    size_t explistLine = 0;  // 0 if no line fits
    std::string explistText;
  };

  bool wanted = false;
  std::string reason;  // of ME
  std::vector<OfGroup> groups;
  std::vector<SiteTrace> sites;
};

// `input` is a list of groups, or an article. Throws BadRequest if it is neither, or if `sysText` has errors.
PolicyTest testPolicy(Store& store, const Settings& settings, const Policy& policy, std::string_view input,
                      std::string_view sysText);

struct RoutingMap {
  struct Row {
    std::string name;
    uint64_t groups = 0;
    bool deeper = false;        // it has groups beneath it
    std::vector<uint64_t> fed;  // how many of them each site's patterns match
  };

  std::vector<std::string> sites;  // in the order of sys
  uint64_t hierarchies = 0;
  std::vector<Row> rows;  // the largest
};

// The hierarchies one word below `under`, which is empty for the top.
RoutingMap mapRouting(Store& store, const Policy& policy, std::string_view under, size_t limit);

}  // namespace tidings
