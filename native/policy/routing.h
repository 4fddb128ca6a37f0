// What routing needs to know of an article, and what it says of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tidings {

// How a group that an article names stood in active when the article came.
struct GroupState {
  static constexpr char kOrdinary = 'y';
  static constexpr char kModerated = 'm';
  static constexpr char kExcluded = 'x';  // or the sender may not send it
  static constexpr char kUnknown = '?';
};

struct Routing {
  std::string_view path;  // as it arrived
  std::string_view distribution;
  std::string_view peer;  // the neighbour that delivered it, if one did
  bool moderated = false;
  uint64_t bytes = 0;  // as it is stored
  uint64_t groups = 0;

  // Only the flags and the rules that come from INN look at the rest.
  std::string_view article{};  // NOLINT(readability-redundant-member-init): empty for any ordinary one
  std::string_view states{};   // NOLINT(readability-redundant-member-init): a GroupState for each group; empty if each
                               // is usualState()
  std::string_view
      catchAll{};  // NOLINT(readability-redundant-member-init): junk or the control group, if it is filed there

  [[nodiscard]] char usualState() const { return moderated ? GroupState::kModerated : GroupState::kOrdinary; }
  [[nodiscard]] char stateOf(size_t group) const { return group < states.size() ? states[group] : usualState(); }
};

struct Decision {
  bool queued = false;
  std::string_view test;  // the step that decided: path, peer, groups, private, distribution or flags
  std::string rule;       // the pattern, name or flag of sys that did; empty if no pattern applied
  std::string reason;
};

}  // namespace tidings
