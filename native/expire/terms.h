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

  // `expiresMs` is 0 without a readable Expires.
  [[nodiscard]] bool due(int64_t age, int64_t expiresMs, int64_t nowMs) const {
    if (removed || line == nullptr) return removed;
    if (age <= line->times.min) return false;
    if (age >= line->times.max) return true;
    return expiresMs != 0 ? nowMs >= expiresMs : age > line->times.usual;
  }
  [[nodiscard]] bool insideMin(int64_t age) const { return !removed && line != nullptr && age <= line->times.min; }
  [[nodiscard]] bool archives() const { return line != nullptr && line->archiving != ExplistLine::Archiving::none; }
};

struct Terms {
  Terms(std::shared_ptr<const Explist> source, Definitions definitions)
      : explist(std::move(source)), groups(std::move(definitions)) {
    ExplistIndex index(*explist);
    ofGroup.reserve(groups.changes.size());
    for (const Definition& group : groups.changes) {
      ofGroup.push_back({index.lineFor(group.name, group.flag == "m"), group.flag.empty()});
    }
  }

  std::shared_ptr<const Explist> explist;
  Definitions groups;
  std::vector<GroupTerms> ofGroup;  // by id
};

}  // namespace tidings
