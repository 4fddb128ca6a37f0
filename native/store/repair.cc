#include "store/repair.h"

#include "store/reclaim.h"

namespace tidings {
namespace {

RelayOptions optionsToMend(const std::string& folder, bool repairing) {
  RelayOptions options;
  options.folder = folder;
  options.store.repairing = repairing;
  return options;
}

std::string setAside(FileSystem& disk, const std::string& folder, const Flaw& flaw) {
  const std::string name = numberedName(flaw.segment) + "-" + std::to_string(flaw.from);
  const auto aside = disk.openFolder(folder + "/damaged");
  aside->remove(name);
  aside->writeNew(name, disk.map(folder + "/" + flaw.file)->bytes().substr(flaw.from, flaw.to - flaw.from));
  aside->syncVolume();
  return "set " + std::to_string(flaw.to - flaw.from) + " damaged bytes aside as damaged/" + name +
         (flaw.id.empty() ? "" : ": " + flaw.id);
}

void giveUp(Relay& relay, const CheckReport& report) {
  relay.store.view([&](Store::Access& catalog) {
    std::vector<Mark> marks;
    marks.reserve(report.unsound.size());
    for (const uint64_t sequence : report.unsound) marks.emplace_back(sequence, State::lost, 0);
    catalog.mark(marks);
    for (const Flaw& flaw : report.flaws) {
      if (flaw.segment != 0) catalog->occupancy.tainted.insert(flaw.segment);
    }
    const std::vector<FeedCounts> counts = catalog->talliedFeeds().recount();
    for (uint32_t site = 0; site < counts.size(); ++site) catalog->feeds.setCounts(site, counts[site]);
    return true;
  });
}

}  // namespace

std::vector<std::string> repairStore(FileSystem& disk, const std::string& folder) {
  std::vector<std::string> done;
  if (!readIdentity(disk, folder)) {
    const std::optional<Hash128> key = keyInLog(disk, folder);
    if (!key)
      throw BadData("neither the identity nor any segment in " + folder +
                    " can be read; restore the site from a backup");
    beginEpoch(disk, folder, *key);
    done.emplace_back("made the identity again from the log; neighbours must fetch their unacknowledged batches again");
  }
  Relay relay(disk, optionsToMend(folder, true));
  relay.store.checkpoint();
  const CheckReport report = checkStore(disk, folder, false);
  for (const Flaw& flaw : report.flaws) {
    if (flaw.segment != 0) done.push_back(setAside(disk, folder, flaw));
  }
  giveUp(relay, report);
  if (!report.unsound.empty())
    done.push_back("gave up " + std::to_string(report.unsound.size()) +
                   " articles; each is accepted if it is sent again");
  uint64_t reclaimed = 0;
  Reclaimer(relay, reclaimed).run(false);
  const std::vector<std::string> earlier = std::exchange(Store::Access(relay.store)->problems, {});
  done.insert(done.begin(), earlier.begin(), earlier.end());
  relay.store.checkpoint(true);
  relay.close();
  return done;
}

void renewStore(FileSystem& disk, const std::string& folder, uint64_t gap) {
  beginEpoch(disk, folder, openIdentity(disk, folder).key);
  Relay relay(disk, optionsToMend(folder, false));
  relay.store.view([gap](Store::Access& catalog) {
    Definitions groups = catalog->groups.definitions();
    for (Definition& group : groups.changes) group.high += std::min(gap, kHighestNumber - group.high);
    catalog.defineGroups(groups);
    for (const Definition& group : groups.changes) catalog->groups[group.id].highestGone = group.high;
    return true;
  });
  relay.store.checkpoint();
  relay.close();
}

}  // namespace tidings
