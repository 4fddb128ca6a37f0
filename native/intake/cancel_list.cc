#include "intake/cancel_list.h"

#include <set>

#include "article/message_id.h"

namespace tidings {
namespace {

constexpr size_t kCancelsAtOnce = 1024;

struct ListedId {
  std::string_view id;
  Hash128 hash;
};

std::vector<ListedId> distinctIds(const Store& store, const std::vector<std::string>& ids) {
  std::vector<ListedId> distinct;
  std::set<std::pair<uint64_t, uint64_t>> seen;
  for (const std::string& id : ids) {
    const Hash128 hash = store.hashOf(id);
    if (isMessageId(id) && seen.emplace(hash.low, hash.high).second) distinct.push_back({id, hash});
  }
  return distinct;
}

void cancelSome(Transaction& transaction, std::span<const ListedId> some, const CancelList& list, int64_t now,
                EventLog& remarks, CancelCounts& counts) {
  std::vector<Remembered> unknown;
  std::vector<Mark> marks;
  for (const auto& [id, hash] : some) {
    const Found found = transaction.find(hash);
    const bool stored = found && found->stored();
    if (found && !stored && found->state != State::lost) {
      ++counts.gone;
      continue;
    }
    ++(stored ? counts.removed : counts.blocked);
    if (list.dryRun) continue;
    if (!found) unknown.push_back({transaction.totals().nextSequence + unknown.size(), hash, now});
    marks.emplace_back(found ? found.sequence() : unknown.back().sequence, State::cancelled);
    remarks.note(transaction, Verdict::unwanted, hash, id,
                 list.cause + (found ? " named it" : " named it before it came"));
  }
  transaction.remember(unknown);
  transaction.mark(marks);
  remarks.flush(transaction, 0, "");
}

}  // namespace

CancelCounts cancelListed(Store& store, const Settings& settings, EventLog& remarks, const CancelList& list) {
  if (const Room room = store.room(); room.full && !list.dryRun) throw TryLater(room.whyFull());
  const std::vector<ListedId> ids = distinctIds(store, list.ids);
  const int64_t now = settings.clockGuard().read().laterMs() / 1000;
  CancelCounts counts;
  for (size_t at = 0; at < ids.size(); at += kCancelsAtOnce) {
    const auto some = std::span(ids).subspan(at, std::min(kCancelsAtOnce, ids.size() - at));
    store.awaitWriter();
    store.writeAhead([&](Transaction& transaction) { cancelSome(transaction, some, list, now, remarks, counts); });
  }
  store.awaitDurable();
  return counts;
}

}  // namespace tidings
