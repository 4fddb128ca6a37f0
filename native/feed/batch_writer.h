// Turns a planned batch into bytes, a piece at a time, so that memory does not depend on its size.
#pragma once

#include <memory>

#include "batch/codec.h"
#include "feed/batch_plan.h"
#include "store/article_reader.h"
#include "system/stopwatch.h"

namespace tidings {

enum class Packing : uint8_t { none, gzip, gunbatch, cunbatch };

class BatchWriter {
 public:
  BatchWriter(Store& store, BatchPlan plan, Packing packing, Stopwatch& watch);

  // Fills `into` unless the batch ends first; returns the count.
  size_t read(std::span<char> into);
  // The same without copying: adds up to `most` bytes to `parts`, good until the next call. Returns 0 only at the end.
  size_t gather(std::vector<std::string_view>& parts, size_t most);
  [[nodiscard]] const BatchPlan& plan() const { return plan_; }

 private:
  size_t readPlain(std::span<char> into);
  bool readParts();
  std::string_view takePart(size_t most);

  BatchPlan plan_;
  Stopwatch& watch_;
  ArticleReader reader_;
  Buffer lines_;
  std::vector<std::string_view> parts_;  // batch lines and articles that have been read and not yet given; last first

  std::unique_ptr<Encoder> encoder_;
  std::string encoded_;
  Buffer packed_;  // what gather() gave
  bool finished_ = false;
};

}  // namespace tidings
