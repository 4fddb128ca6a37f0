// explist compiled against the group list: the terms on which each group's links expire.
#pragma once

#include <memory>
#include <vector>

#include "log/records.h"
#include "policy/explist.h"

namespace tidings {

struct GroupTerms {
  const ExplistLine* line = nullptr;  // null if none fits, and the group keeps everything
  bool removed = false;               // from active
  int64_t graceEndsMs = 0;            // of a removed group, unless that is past
  bool spared = false;                // this run leaves the group alone until then

  // `expiresMs` is 0 without a readable Expires.
  [[nodiscard]] bool due(int64_t age, int64_t expiresMs, int64_t nowMs) const {
    if (removed || line == nullptr) return removed && !spared;
    if (age <= line->times.min) return false;
    if (age >= line->times.max) return true;
    return expiresMs != 0 ? nowMs >= expiresMs : age > line->times.usual;
  }
  [[nodiscard]] bool safeFromEviction(int64_t age) const {
    return removed ? spared : line != nullptr && age <= line->times.min;
  }
  [[nodiscard]] bool archives() const { return line != nullptr && line->archiving != ExplistLine::Archiving::none; }
};

// The time for which a removed group's articles wait for it to be put back.
struct Grace {
  int64_t lengthMs = 0;
  int64_t nowMs = 0;

  // 0 if it has ended.
  [[nodiscard]] int64_t endFor(int64_t removedAt) const {
    const int64_t end = (removedAt * 1000) + lengthMs;
    return lengthMs > 0 && nowMs < end ? end : 0;
  }
};

struct Terms {
  Terms(std::shared_ptr<const Explist> source, Definitions definitions, const Grace& grace, bool unattended)
      : explist(std::move(source)), groups(std::move(definitions)) {
    ExplistIndex index(*explist);
    ofGroup.reserve(groups.changes.size());
    for (const Definition& group : groups.changes) {
      const bool removed = group.flag.empty();
      const int64_t graceEnds = removed ? grace.endFor(group.created) : 0;
      ofGroup.push_back(
          {index.lineFor(group.name, group.flag == "m"), removed, graceEnds, unattended && graceEnds > 0});
    }
  }

  std::shared_ptr<const Explist> explist;
  Definitions groups;
  std::vector<GroupTerms> ofGroup;  // by id
};

}  // namespace tidings
