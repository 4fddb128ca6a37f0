// Notes what traces need to know of a neighbour's replies, where no NNTP connection does.
#pragma once

#include <span>
#include <string>

#include "site/event_log.h"
#include "store/store.h"

namespace tidings {

// A line of the receipt that another site gave for a batch.
struct ReceiptLine {
  std::string id;
  std::string text;
  bool refused = false;
};

// Lines about articles that are not queued for the site are passed over, so call it before acknowledging the batch.
void noteReceipt(Store& store, EventLog& remarks, const std::string& site, std::span<const ReceiptLine> lines);

// A remark with no text: the site's replies so far no longer say what became of the article. It goes among the
// refusals, so it is kept for longer than any refusal before it. The caller flushes it.
void noteRequeue(const Transaction& transaction, EventLog& remarks, const Hash128& hash);

}  // namespace tidings
