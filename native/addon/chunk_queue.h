// Carries an upload's chunks from the event loop to the thread that reads them, without copying.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "batch/source.h"

namespace tidings {

class ChunkQueue final : public Source {
 public:
  // `drained` is called, on the reading thread, when there is room again after push() has returned false.
  explicit ChunkQueue(std::function<void()> drained) : drained_(std::move(drained)) {}

  // The chunk must stay good until chunksRead() has passed it. Returns whether there is room for more.
  bool push(std::string_view chunk);
  void end(Ending ending);
  // Ends the chunks; once they have been read, `rest` is.
  void goOnWith(Source& rest);
  uint64_t chunksRead();

  size_t read(std::span<char> into) override;
  [[nodiscard]] Ending ending() const override { return rest_ == nullptr ? ending_ : rest_->ending(); }

 private:
  std::function<void()> drained_;
  std::mutex mutex_;
  std::condition_variable ready_;
  std::deque<std::string_view> chunks_;
  size_t queuedBytes_ = 0;
  size_t wakeAt_ = 1;
  uint64_t chunksRead_ = 0;
  bool full_ = false;
  bool ended_ = false;
  Ending ending_;
  Source* rest_ = nullptr;
};

}  // namespace tidings
