// Holds all that one file expands to, through every layer and member, to the limit on the ratio.
#pragma once

#include <string>

#include "article/limits.h"

namespace tidings {

inline bool passesRatio(uint64_t expanded, uint64_t packed, const Limits& limits) {
  constexpr uint64_t kAppliesFrom = uint64_t{64} << 20;
  return expanded > kAppliesFrom && expanded / limits.expansionRatio > packed;
}

inline std::string whyPastRatio(const std::string& what, const Limits& limits) {
  return what + " expands to more than " + std::to_string(limits.expansionRatio) +
         " times its size (max-expansion-ratio)";
}

class Expansion {
 public:
  Expansion(uint64_t fileBytes, const Limits& limits) : fileBytes_(fileBytes), limits_(limits) {}

  void add(uint64_t bytes) { expanded_ += bytes; }
  [[nodiscard]] bool pastLimit() const { return passesRatio(expanded_, fileBytes_, limits_); }
  [[nodiscard]] std::string why() const { return whyPastRatio("the file", limits_); }

 private:
  uint64_t fileBytes_;
  const Limits& limits_;
  uint64_t expanded_ = 0;
};

}  // namespace tidings
