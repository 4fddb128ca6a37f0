#include "store/repair.h"

#include "article/limits.h"
#include "store/reclaim.h"

namespace tidings {
namespace {

std::string setAside(FileSystem& disk, const std::string& folder, const Hash128& key, const Flaw& flaw) {
  const std::string name = numberedName(flaw.segment) + "-" + std::to_string(flaw.from);
  const auto aside = disk.openFolder(folder + "/damaged");
  aside->remove(name);
  std::string bytes(flaw.to - flaw.from, '\0');
  bytes.resize(Segments(disk, folder + "/log", key).openAlone(flaw.segment)->source().read(flaw.from, bytes));
  aside->writeNew(name, bytes);
  aside->syncVolume();
  return "set " + std::to_string(flaw.to - flaw.from) + " damaged bytes aside as damaged/" + name +
         (flaw.id.empty() ? "" : ": " + flaw.id);
}

}  // namespace

// Changes the catalog directly, where no record can say what is wrong. Nobody else has the store, and a checkpoint
// is written before it is closed.
class Repair {
 public:
  Repair(FileSystem& disk, const std::string& folder, bool repairing)
      : store(disk, folder, {.budget = {}, .repairing = repairing, .copy = {}}) {}

  void mend(const auto& change) {
    store.write([&](Transaction& transaction) { change(transaction, catalog()); });
  }

  void close() {
    {
      const std::scoped_lock one(store.checkpointing_);
      store.writeCheckpoint(true);
    }
    store.close();
  }

  Store store;

 private:
  [[nodiscard]] Catalog& catalog() const { return *store.catalog_; }
};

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
  Repair repair(disk, folder, true);
  repair.store.checkpoint();
  const CheckReport report = checkStore(disk, folder, false);
  for (const Flaw& flaw : report.flaws) {
    if (flaw.segment != 0)
      done.push_back(flaw.to > flaw.from ? setAside(disk, folder, repair.store.identity().key, flaw)
                                         : "wrote the articles of " + flaw.file + " again");
    if (flaw.file != InnHistory::kFileName) continue;
    repair.store.replaceInnHistory([](const InnHistory::Take& /*take*/) {});
    done.emplace_back("gave up the history that came from INN; migrate again to get it back");
  }
  repair.mend([&report](Transaction& transaction, Catalog& catalog) {
    std::vector<Mark> marks;
    marks.reserve(report.unsound.size());
    for (const uint64_t sequence : report.unsound) marks.emplace_back(sequence, State::lost, 0);
    transaction.mark(marks);
    for (const Flaw& flaw : report.flaws) {
      if (flaw.segment != 0) catalog.occupancy.tainted.insert(flaw.segment);
    }
    catalog.talliedFeeds();
    catalog.recountFeeds();
  });
  if (!report.unsound.empty())
    done.push_back("gave up " + std::to_string(report.unsound.size()) +
                   " articles; each is accepted if it is sent again");
  uint64_t reclaimed = 0;
  Reclaimer(repair.store, reclaimed, [](uint64_t /*done*/, uint64_t /*total*/) {}).run(false);
  repair.mend([&done](Transaction& /*transaction*/, Catalog& catalog) {
    done.insert(done.begin(), catalog.problems.begin(), catalog.problems.end());
    catalog.problems.clear();
  });
  repair.close();
  return done;
}

void renewStore(FileSystem& disk, const std::string& folder, uint64_t gap) {
  beginEpoch(disk, folder, openIdentity(disk, folder).key);
  Repair repair(disk, folder, false);
  repair.mend([gap](Transaction& transaction, Catalog& catalog) {
    Definitions groups = transaction.groups().definitions();
    for (Definition& group : groups.changes) group.high += std::min(gap, kHighestNumber - group.high);
    transaction.defineGroups(groups);
    for (const Definition& group : groups.changes) catalog.groups[group.id].highestGone = group.high;
  });
  repair.close();
}

void skipNumbers(FileSystem& disk, const std::string& folder, uint64_t count) {
  Repair repair(disk, folder, false);
  repair.mend([count](Transaction& /*transaction*/, Catalog& catalog) { catalog.groups.skipNumbers(count); });
  repair.close();
}

}  // namespace tidings
