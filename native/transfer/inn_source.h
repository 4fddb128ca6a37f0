// Where a migration gets INN's articles: a tradspool on disk, or INN's reader port.
#pragma once

#include "transfer/import_sink.h"
#include "transfer/inn_history_text.h"
#include "wire/wire.h"

namespace tidings {

// As in INN's active.
struct InnGroup {
  std::string name;
  uint64_t high = 0;
  uint64_t low = 0;
};

class InnSource {
 public:
  struct Listing {
    std::vector<uint64_t> numbers;
    bool complete = false;  // so an article that is not among them has gone from INN
    std::string failure;
  };

  // What to do with the articles of one fetch.
  struct Receiver {
    ImportSink& sink;
    // Called before each article goes to the sink.
    std::function<void(uint64_t number)> begin;
    // Called instead, for one that could not be had. Without a cause, it has gone since it was listed.
    std::function<void(uint64_t number, std::string cause)> miss;
  };

  virtual ~InnSource() = default;
  virtual Listing list(const InnGroup& group) = 0;
  // Of the group that was listed last. The sink has been flushed when it returns.
  virtual void fetch(const InnGroup& group, std::span<const uint64_t> numbers, const Receiver& receiver) = 0;
};

struct InnSpool {
  std::string folder;
  bool holdsAll = false;  // INN has no other storage
  size_t readers = 8;     // of files at once
};

// `history` may be null.
std::unique_ptr<InnSource> innSpoolSource(InnSpool spool, const Limits& limits, InnHistoryText* history);
// The other side is ready for a reader's commands.
std::unique_ptr<InnSource> innReaderSource(Wire& wire, const Limits& limits);

}  // namespace tidings
