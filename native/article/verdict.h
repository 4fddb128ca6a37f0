// What can become of an article. The numbers are stored, and the names are part of the interface.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tidings {

enum class Verdict : uint8_t {
  accepted,
  tooBig,
  malformed,
  duplicate,
  badDate,
  tooOld,
  unapproved,
  unwanted,
  filtered,
  damaged,  // not a judgement of the article: its batch was broken around it
};

constexpr std::array<std::string_view, 10> kVerdictNames = {"accepted", "too-big", "malformed",  "duplicate",
                                                            "bad-date", "too-old", "unapproved", "unwanted",
                                                            "filtered", "damaged"};

constexpr std::string_view nameOf(Verdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }

}  // namespace tidings
