// What comes of an upload: a batch that is taken on the caller's thread.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "batch/unbatcher.h"
#include "intake/candidate.h"

namespace tidings {

// One article's line in a receipt. The views are good only during the call that shows it.
struct Outcome {
  std::string_view id;
  Verdict verdict = Verdict::accepted;
  std::string_view detail;
  bool salvaged = false;
  std::vector<std::string> links;
  std::vector<std::string_view> sites;
};

struct Listener {
  bool everyArticle = false;  // otherwise only the first hundred rejections
  std::function<void(const Outcome&)> show;
  // Called once the outcomes of a transaction have been shown, and it is over.
  std::function<void()> afterCommit;
};

struct Receipt {
  std::array<uint64_t, kVerdictNames.size()> counts{};  // by Verdict
  uint64_t salvaged = 0;
  uint64_t bytes = 0;          // expanded
  std::vector<Damage> damage;  // the first thousand places
};

}  // namespace tidings
