// A connection works in slices of a second at most. Between them the server does its accounts, and can change its mind.
#pragma once

#include <array>
#include <chrono>
#include <string>

#include "intake/candidate.h"
#include "system/clock.h"
#include "system/stopwatch.h"
#include "wire/wire.h"

namespace tidings {

constexpr std::chrono::seconds kLongestSlice{1};

struct WorkSlice {
  std::array<uint64_t, kVerdictNames.size()> verdicts{};  // of articles that came in
  uint64_t taken = 0;                                     // of those that went out
  uint64_t rejected = 0;                                  // likewise
  uint64_t declined = 0;                                  // either way, by Message-ID alone
  uint64_t deferred = 0;
  uint64_t bytes = 0;
  std::string pathName;  // the first entry in the Path of an article that came in
  std::string ended;     // why the connection is of no more use, if it is not
  Hangup::Cause cause = Hangup::Cause::failed;
  Stopwatch watch{Stage::parse};

  void end(const Hangup& hangup) {
    ended = hangup.what();
    cause = hangup.cause;
  }

  void count(const Candidate& candidate) {
    ++verdicts[static_cast<size_t>(candidate.verdict)];
    if (candidate.verdict != Verdict::accepted || !pathName.empty()) return;
    std::string_view path = candidate.headers[Field::path];
    pathName = trim(takeUntil(path, '!')).substr(0, 200);
  }
};

}  // namespace tidings
