// Splits an upload into whole articles and reports of damage, through any wrappers.
// The outcome depends only on the bytes, never on how they were cut into chunks.
#pragma once

#include <string>
#include <string_view>

#include "article/limits.h"
#include "batch/unwrapped.h"
#include "system/spill.h"
#include "system/stopwatch.h"

namespace tidings {

struct Damage {
  uint64_t offset = 0;  // in expanded bytes
  std::string id;       // empty if unreadable
  std::string cause;
  bool cut = false;  // it is an article whose end is missing
};

class BatchSink {
 public:
  virtual ~BatchSink() = default;
  // `bytes` stays good until flush(). A salvaged article lay within a damaged one, and may be a quotation.
  virtual void article(std::string_view bytes, bool salvaged) = 0;
  // A whole article that was over the size limit.
  virtual void oversize(std::string_view id, uint64_t size) = 0;
  virtual void damage(Damage damage) = 0;
  // Called before each wait for input, and at the end.
  virtual void flush() = 0;
};

// Returns the number of expanded bytes read.
uint64_t unbatch(Source& source, BatchSink& sink, const Scratch& scratch, const Limits& limits, Stopwatch& watch);
uint64_t unbatch(Unwrapped& input, BatchSink& sink, const Limits& limits);

}  // namespace tidings
