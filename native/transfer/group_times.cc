#include "transfer/group_times.h"

#include "article/ascii.h"
#include "policy/active.h"

namespace tidings {

GroupTimes adoptGroupTimes(Store& store, std::string_view active, std::string_view activeTimes, bool dryRun) {
  GroupTimes result;
  NameMap names;
  for (const std::string_view name : groupNames(active)) names.add(name);
  std::vector<int64_t> times(names.size());
  if (activeTimes.starts_with(kByteOrderMark)) activeTimes.remove_prefix(kByteOrderMark.size());
  for (uint64_t number = 1; !activeTimes.empty(); ++number) {
    std::string_view line = takeUntil(activeTimes, '\n');
    const std::string_view name = takeWord(line);
    const std::optional<uint64_t> time = parseNumber(takeWord(line));
    if (name.empty() || name.starts_with('#')) continue;
    if (!time || *time > UINT32_MAX) {
      if (result.badLines.size() < 10) result.badLines.push_back(number);
    } else if (const auto at = names.find(name)) {
      times[*at] = static_cast<int64_t>(*time);
    }
  }
  result.dated = times.size() - static_cast<size_t>(std::ranges::count(times, 0));
  if (dryRun) return result;
  store.write([&](Transaction& transaction) {
    Definitions changes{transaction.activeRevision(), {}};
    for (uint32_t at = 0; at < times.size(); ++at) {
      const auto id = transaction.groups().findActive(names.name(at));
      if (!id || transaction.groups()[*id].created <= times[at]) continue;
      // A time counts only as a group enters active, so the one record takes it out and puts it back.
      for (const std::string& flag : {std::string(), transaction.groups()[*id].flag})
        changes.changes.push_back({*id, std::string(names.name(at)), flag, 0, times[at]});
    }
    if (!changes.changes.empty()) transaction.defineGroups(changes);
  });
  return result;
}

}  // namespace tidings
