#include "feed/replies.h"

#include "store/cursor.h"

namespace tidings {

void noteReceipt(Store& store, EventLog& remarks, const std::string& site, std::span<const ReceiptLine> lines) {
  while (!lines.empty() && store.room().reserved) {
    const auto step = lines.first(std::min(lines.size(), Cursor::kStepEntries));
    lines = lines.subspan(step.size());
    store.writeAhead([&](Transaction& transaction) {
      const auto feed = transaction.findFeed(site);
      for (const ReceiptLine& line : step) {
        const Hash128 hash = store.hashOf(line.id);
        const Found found = transaction.find(hash);
        if (feed && found && transaction.isQueued(*feed, found))
          remarks.note(transaction, line.refused ? Verdict::unwanted : Verdict::accepted, hash, line.id, line.text);
      }
      remarks.flush(transaction, 0, site);
    });
  }
}

void noteRequeue(const Transaction& transaction, EventLog& remarks, const Hash128& hash) {
  remarks.note(transaction, Verdict::unwanted, hash, "-", "");  // a remark without an ID would not be found
}

}  // namespace tidings
