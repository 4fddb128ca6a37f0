// Whether the history that came from INN still makes a Message-ID a duplicate. Ask only if the site's own lacks it.
#pragma once

#include "site/policy.h"

namespace tidings {

constexpr std::string_view kSeenByInn = "INN had seen it, before this site took over";

// Gives the time at which INN saw it, in seconds.
inline std::optional<int64_t> seenByInn(const ReadView& view, const Policy& policy, ClockGuard& clock,
                                        std::string_view id) {
  if (!view.innHistory()) return std::nullopt;
  const std::optional<InnEntry> entry = view.innHistory()->find(innHashOf(id));
  if (!entry || clock.read().earlierMs() - (entry->latest() * 1000) > policy.explist(view)->remember)
    return std::nullopt;
  return entry->arrival;
}

}  // namespace tidings
