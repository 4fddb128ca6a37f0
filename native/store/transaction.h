// The only way to change the store. Each method appends a record to the log and applies it to the catalog, by the
// code that replays the log at a start; an article is only spared being decoded again. Other threads see none of a
// transaction's changes or all of them; a crash keeps its first so many records.
#pragma once

#include <span>

#include "article/rewrite.h"
#include "log/log_writer.h"
#include "store/read_view.h"
#include "store/space.h"

namespace tidings {

class Transaction final : public ReadView {
 public:
  // Whether so many more bytes are within the room that was measured before the transaction.
  [[nodiscard]] bool fits(uint64_t bytes, const Room& room) const {
    return static_cast<int64_t>(log_.appended() + bytes) <= room.appendedLimit;
  }

  [[nodiscard]] bool fitsLocally(uint64_t bytes, const Room& room) const {
    return room.fitsLocally(log_.appended(), bytes);
  }

  void file(ArticleRecord& record, const Rewrite& rewrite);
  void remember(std::span<const Remembered> ids);
  void mark(std::span<const Mark> marks);
  // Copies a record to the end of the log, unless its article has gone meanwhile.
  void move(const ArticleRecord& record);

  void defineGroups(const Definitions& definitions);
  void defineSites(const Definitions& definitions);

  // These two return how many articles left the queue.
  uint64_t acknowledge(const Acknowledgement& range) { return dequeue(RecordType::acknowledgement, range); }
  uint64_t discard(const Acknowledgement& range) { return dequeue(RecordType::drop, range); }
  void requeue(uint32_t site, std::span<const uint64_t> sequences);

 private:
  friend class Store;

  Transaction(Catalog& catalog, LogWriter& log) : ReadView(catalog), log_(log) {}
  ~Transaction() = default;

  void append(RecordType type, std::string_view payload);
  uint64_t dequeue(RecordType type, const Acknowledgement& range);

  LogWriter& log_;
};

}  // namespace tidings
