// The store's copy of INN's history. It is replaced whole, by a rename.
#include "store/store.h"

namespace tidings {

void Store::loadInnHistory() {
  if (!disk_.exists(innHistoryPath())) return;
  catalog_->innHistory = InnHistory::open(disk_, innHistoryPath());
  innHistoryDamaged_ = !catalog_->innHistory;
}

void Store::useInnHistory(std::shared_ptr<const InnHistory> history) {
  if (!history && disk_.exists(innHistoryPath())) disk_.remove(innHistoryPath());
  disk_.syncFolder(folder_);
  readAhead([&](const ReadView& /*view*/) { catalog_->innHistory.swap(history); });
  innHistoryDamaged_ = false;
  ++checkpointEdition_;
}

void Store::writeInnHistory(const InnHistory::Fill& fill) {
  if (const std::string why = failure(); !why.empty()) throw TryLater(why);
  const std::string fresh = innHistoryPath() + ".new";
  try {
    InnHistory::write(disk_, fresh, fill);
    std::shared_ptr<const InnHistory> history = InnHistory::open(disk_, fresh);
    if (!history) throw TryLater(fresh + " does not hold what was written to it");
    disk_.rename(fresh, innHistoryPath());
    useInnHistory(history->empty() ? nullptr : std::move(history));
  } catch (const TryLater&) {
    if (disk_.exists(fresh)) disk_.remove(fresh);
    throw;
  }
}

void Store::replaceInnHistory(const InnHistory::Fill& fill) {
  const std::scoped_lock one(checkpointing_);
  writeInnHistory(fill);
}

bool Store::forgetInInnHistory(std::string_view messageId) {
  const auto current = [this] { return readAhead([](const ReadView& view) { return view.innHistory(); }); };
  if (!current()) return false;
  const std::scoped_lock one(checkpointing_);
  const uint64_t hash = innHashOf(messageId);
  const std::shared_ptr<const InnHistory> history = current();
  if (!history || !history->find(hash)) return false;
  writeInnHistory([&](const InnHistory::Take& take) {
    history->forEach([&](std::span<const InnEntry> entries) {
      std::vector<InnEntry> kept(entries.begin(), entries.end());
      std::erase_if(kept, [hash](const InnEntry& entry) { return entry.hash == hash; });
      take(kept);
    });
  });
  return true;
}

void Store::dropInnHistoryBefore(int64_t time) {
  const auto isDue = [time](const ReadView& view) { return view.innHistory() && view.innHistory()->latest() < time; };
  if (!readAhead(isDue)) return;
  const std::scoped_lock one(checkpointing_);
  if (readAhead(isDue)) useInnHistory(nullptr);
}

}  // namespace tidings
