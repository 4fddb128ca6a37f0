// Divides one run's real time among its stages. At each moment exactly one stage is charged.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <utility>

namespace tidings {

enum class Stage : uint8_t {
  input,
  decompress,
  parse,
  route,
  read,
  compress,
  write,
  sync,
  scan,
  archive,
  reclaim,
  tree
};
constexpr size_t kStageCount = 12;

class Stopwatch {
 public:
  explicit Stopwatch(Stage first) : stage_(first) {}

  // Charges `next` from now on; returns the stage that was being charged.
  Stage enter(Stage next) {
    const auto now = std::chrono::steady_clock::now();
    spent_[static_cast<size_t>(stage_)] += now - std::exchange(since_, now);
    return std::exchange(stage_, next);
  }

  [[nodiscard]] double seconds(Stage stage) const {
    return std::chrono::duration<double>(spent_[static_cast<size_t>(stage)]).count();
  }

 private:
  Stage stage_;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
  std::array<std::chrono::steady_clock::duration, kStageCount> spent_{};
};

// Charges a stage for the length of a scope.
class During {
 public:
  During(Stopwatch& watch, Stage stage) : watch_(watch), outer_(watch.enter(stage)) {}
  During(const During&) = delete;
  During& operator=(const During&) = delete;
  ~During() { watch_.enter(outer_); }

 private:
  Stopwatch& watch_;
  Stage outer_;
};

}  // namespace tidings
