#include "store/transaction.h"

namespace tidings {

void Transaction::append(RecordType type, std::string_view payload) {
  if (payload.empty()) return;
  catalog_.apply({type, payload}, log_.append(type, payload.size(), [payload](char* to) { put(to, payload); }));
}

void Transaction::file(ArticleRecord& record, const Rewrite& rewrite) {
  record.head.size = static_cast<uint32_t>(rewrite.size());
  const size_t bytes = record.measure();
  const Position position = log_.append(
      RecordType::article, bytes, [&](char* payload) { rewrite.copyTo(record.encode(payload)); },
      record.head.sequence + 1);
  catalog_.addArticle(record, position, recordSize(bytes));
}

void Transaction::remember(std::span<const Remembered> ids) { append(RecordType::remembered, bytesIn(ids)); }

// A mark that was decided on a rotten entry must not reach the log.
void Transaction::mark(std::span<const Mark> marks) {
  for (const Mark& mark : marks) catalog_.history.verify(mark.sequence);
  append(RecordType::marks, bytesIn(marks));
}

void Transaction::move(const ArticleRecord& record) {
  if (const Found found = at(record.head.sequence); found && found->stored()) append(RecordType::moved, record.payload);
}

void Transaction::defineGroups(const Definitions& definitions) { append(RecordType::groups, definitions.encode()); }

void Transaction::defineSites(const Definitions& definitions) { append(RecordType::sites, definitions.encode()); }

uint64_t Transaction::dequeue(RecordType type, const Acknowledgement& range) {
  const auto site = static_cast<uint32_t>(range.site);
  const uint64_t before = countsOf(site).queued;
  append(type, bytesOf(range));
  return before - countsOf(site).queued;
}

void Transaction::requeue(uint32_t site, std::span<const uint64_t> sequences) {
  if (!sequences.empty()) append(RecordType::requeue, std::string(bytesOf(uint64_t{site})).append(bytesIn(sequences)));
}

}  // namespace tidings
