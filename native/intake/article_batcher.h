// Gathers one source's articles, and commits up to 256 in one transaction, within the disk budget. So sources
// interleave, and a slow one holds nobody up.
#pragma once

#include <deque>
#include <functional>

#include "intake/filer.h"
#include "intake/intake.h"
#include "system/stopwatch.h"

namespace tidings {

class ArticleBatcher {
 public:
  // Called within the transaction, once a candidate has its verdict. `Filed` counts only if that is `accepted`.
  using OnVerdict = std::function<void(const ReadView&, const Candidate&, const Filed&)>;

  ArticleBatcher(Intake& intake, const Origin& origin, Stopwatch& watch, OnVerdict onVerdict);

  [[nodiscard]] bool full() const { return waiting_ == kMostArticles; }
  // The caller fills it in, and must flush before it asks for one more than fits.
  Candidate& next();
  // Returns false if there was nothing to commit. Throws TryLater if there is no room, or if a verdict hangs on a clock
  // that has leapt.
  bool flush();

  // With this, an article whose verdict hangs on the clock or the bucket is passed over, and the rest are filed.
  std::function<void(const TryLater&)> onPutOff;

 private:
  static constexpr size_t kMostArticles = 256;

  Filer::Need commit(size_t& done, size_t count);
  void askScript(size_t from, size_t count);
  // Returns false if it has put the cancel off.
  bool readTarget(size_t at);
  void putOff(const Candidate& candidate, const TryLater& why);

  Intake& intake_;
  Store& store_;
  const Origin& origin_;
  Stopwatch& watch_;
  OnVerdict onVerdict_;
  const LiveSettings live_;
  Filer filer_;
  std::deque<Candidate> candidates_;
  size_t waiting_ = 0;
};

}  // namespace tidings
