// What new articles wait for on a site that is copied to a bucket: reserved numbers, and room within local-bytes.
// The server does the copying, and says here when it cannot. Thread-safe.
#pragma once

#include <atomic>
#include <thread>

#include "store/reserved_numbers.h"

namespace tidings {

struct CopyOptions {
  uint64_t reservedNumbers = 0;  // 0 if there is no bucket, or the store only follows one
  uint64_t localBytes = 0;       // 0 for no limit
  std::string refusal;           // why it takes no changes, if it does not
  std::chrono::milliseconds patience = std::chrono::seconds(10);
};

class CopyLimits {
 public:
  CopyLimits(FileSystem& disk, const std::string& folder, const CopyOptions& options)
      : numbers(options.reservedNumbers > 0 ? std::make_unique<ReservedNumbers>(disk, folder, options.reservedNumbers)
                                            : nullptr),
        localBytes_(options.localBytes),
        patience_(options.patience) {}

  // What the log may still grow by, given what it takes of the disk. The limit gives way while the copy does not keep
  // up, since news matters more; and it returns once the segments are within it again.
  [[nodiscard]] std::optional<int64_t> localRoom(uint64_t usedBytes) const {
    if (localBytes_ == 0 || failing_ || stalled_ || usedBytes > localBytes_) return std::nullopt;
    return static_cast<int64_t>(localBytes_ - (localBytes_ / kShareForZeros)) - static_cast<int64_t>(usedBytes);
  }
  // The most that anything waits for. A longer article passes the limit.
  [[nodiscard]] uint64_t mostAwaited() const { return localBytes_ == 0 ? UINT64_MAX : localBytes_ / 4; }

  // Returns false if the copy is failing, or takes too long.
  bool await(const auto& isMet) {
    const auto deadline = std::chrono::steady_clock::now() + patience_;
    for (; !isMet(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
      awaited_ = true;
      if (failing_ || std::chrono::steady_clock::now() >= deadline) return false;
    }
    return true;
  }
  // Whether anything has waited since the last call.
  bool takeAwaited() { return awaited_.exchange(false); }

  void setFailing(bool failing) { failing_ = failing; }
  void setStalled(bool stalled) { stalled_ = stalled; }

  const std::unique_ptr<ReservedNumbers> numbers;  // null if any number may be given

 private:
  static constexpr uint64_t kShareForZeros = 16;  // that the writer puts ahead, and for a compressed segment's draft

  const uint64_t localBytes_;
  const std::chrono::milliseconds patience_;
  std::atomic<bool> awaited_ = false;
  std::atomic<bool> failing_ = false;
  std::atomic<bool> stalled_ = false;
};

}  // namespace tidings
