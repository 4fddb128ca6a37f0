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
  [[nodiscard]] const BatchPlan& plan() const { return plan_; }

 private:
  size_t readPlain(std::span<char> into);
  bool nextPart();

  BatchPlan plan_;
  Stopwatch& watch_;
  ArticleReader reader_;
  std::span<const ArticleRecord> records_;
  std::array<char, 32> line_{};
  std::string_view part_;  // what is left of a batch line or an article
  bool articleIsNext_ = false;

  std::unique_ptr<Encoder> encoder_;
  std::string encoded_;
  bool finished_ = false;
};

}  // namespace tidings
