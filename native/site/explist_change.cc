// A new explist. It changes nothing in the store until expire runs.
#include <set>

#include "site/policy.h"

namespace tidings {
namespace {

void warnOfMisfits(const Explist& explist, const Definitions& groups, std::string_view text, Diagnostics& diagnostics) {
  ExplistIndex index(explist);
  std::set<const ExplistLine*> used;
  Sample unfitted;
  for (const Definition& group : groups.changes) {
    if (group.flag.empty()) continue;
    const ExplistLine* line = index.lineFor(group.name, group.flag == "m");
    if (line == nullptr) unfitted.add(group.name);
    used.insert(line);
  }
  const bool onlyJunkAndControl = groups.changes.size() <= 2;
  for (const ExplistLine& line : explist.lines) {
    if (used.contains(&line) || onlyJunkAndControl) continue;
    diagnostics.warn(text.substr(line.offset), "this line governs no active group: it fits none, or earlier lines do");
  }
  if (unfitted.count == 0) return;
  const std::string others = unfitted.count > 1 ? " and " + std::to_string(unfitted.count - 1) + " more" : "";
  diagnostics.warn(text.substr(explist.lines.empty() ? 0 : explist.lines.back().offset),
                   "no line fits " + unfitted.names[0] + others +
                       ", where articles are therefore kept for good; end with a line such as \"all x 30 -\"");
}

}  // namespace

Review Policy::reviewExplist(std::string_view text) {
  Diagnostics diagnostics(text);
  const Explist explist = parseExplist(text, diagnostics);
  if (diagnostics.errors.empty()) {
    const Definitions groups = store_.read([](const ReadView& view) { return view.groups().definitions(); });
    warnOfMisfits(explist, groups, text, diagnostics);
  }
  Review review;
  review.errors = std::move(diagnostics.errors);
  review.warnings = std::move(diagnostics.warnings);
  return review;
}

std::shared_ptr<const Explist> requireExplist(std::string_view text) {
  Diagnostics diagnostics(text);
  auto explist = std::make_shared<const Explist>(parseExplist(text, diagnostics));
  requireSound(diagnostics, "explist");
  return explist;
}

void Policy::applyExplist(std::string_view text) {
  auto explist = requireExplist(text);
  store_.writeAhead([&](Transaction& /*transaction*/) { explist_.swap(explist); });
}

}  // namespace tidings
