// The expanded form of a compressed stream. Each member is staged and verified before any of it
// is read, since any byte of one that fails its checksum may be wrong. Such a member leaves a gap.
#pragma once

#include "article/limits.h"
#include "batch/codec.h"
#include "batch/expansion.h"
#include "batch/source.h"
#include "batch/staging.h"
#include "batch/window.h"
#include "system/stopwatch.h"

namespace tidings {

class Expander final : public Source {
 public:
  // Reads `input` from its released point. The limit on the ratio goes by `file` if there is one, and otherwise by
  // `upload`, the outermost stream.
  Expander(Window& input, const Window& upload, Expansion* file, const Scratch& scratch, const Limits& limits,
           Stopwatch& watch)
      : input_(input), upload_(upload), file_(file), limits_(limits), watch_(watch), staged_(scratch) {}

  size_t read(std::span<char> into) override;
  [[nodiscard]] Ending ending() const override { return ending_; }
  bool resume() override;

 private:
  enum class Outcome : uint8_t { whole, cut, corrupt, overLimit };

  void stageNext();
  Outcome decode(Decoder& decoder);
  bool withinLimits();
  void skipPadding();
  bool findMember();
  void stop(std::string fault, bool cut);

  Window& input_;
  const Window& upload_;
  Expansion* file_;
  const Limits& limits_;
  Stopwatch& watch_;
  Staging staged_;
  uint64_t expanded_ = 0;  // of all members
  Ending ending_;
  bool stopped_ = false;
  bool resumable_ = false;
};

}  // namespace tidings
