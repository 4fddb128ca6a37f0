#include "policy/glob.h"

#include <algorithm>

#include "article/ascii.h"
#include "system/bits.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr size_t kGlobWords = 8;
constexpr size_t kRuleGlobWords = 128;  // a rule has up to 2,000 characters of four bytes

constexpr bool continuesCharacter(unsigned byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

Glob::Glob(std::string_view pattern, bool anyCase, Dialect dialect)
    : words_(wordsFor(pattern.size() + 1)), advance_(256 * words_), stars_(words_), singles_(words_) {
  const size_t most = (64 * (dialect == Dialect::standard ? kGlobWords : kRuleGlobWords)) - 1;
  if (pattern.size() > most) throw BadRequest("a pattern may have " + std::to_string(most) + " bytes at most");
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '*') {
      setBit(stars_, places_);
      continue;
    }
    ++places_;
    if (pattern[i] == '?') {
      for (unsigned byte = 0; byte < 256; ++byte) {
        if (!continuesCharacter(byte)) allow(places_, static_cast<uint8_t>(byte));
      }
      setBit(singles_, places_);
      continue;
    }
    if (pattern[i] == '\\' && i + 1 < pattern.size() && dialect == Dialect::standard) ++i;
    allow(places_, static_cast<uint8_t>(pattern[i]));
    if (anyCase && isLetter(pattern[i])) allow(places_, static_cast<uint8_t>(pattern[i] ^ 32));
  }
}

void Glob::allow(size_t place, uint8_t byte) { setBit(Bits(advance_).subspan(byte * words_, words_), place); }

bool Glob::matches(std::string_view text) const {
  if (words_ == 1) return matchesIn<1>(text);
  return words_ <= kGlobWords ? matchesIn<kGlobWords>(text) : matchesIn<kRuleGlobWords>(text);
}

template <size_t kWords>
bool Glob::matchesIn(std::string_view text) const {
  const size_t words = kWords == 1 ? 1 : words_;
  std::array<uint64_t, kWords> at{1};
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    uint64_t carry = 0;
    uint64_t any = 0;
    for (size_t i = 0; i < words; ++i) {
      const uint64_t stay = stars_[i] | (continuesCharacter(byte) ? singles_[i] : 0);
      const uint64_t next = (((at[i] << 1) | carry) & advance_[(byte * words) + i]) | (at[i] & stay);
      carry = at[i] >> 63;
      any |= at[i] = next;
    }
    if (any == 0) return false;
  }
  return testBit(at, places_);
}

Wildmat::Wildmat(std::string_view list) {
  while (!list.empty()) {
    const std::string_view pattern = takeUntil(list, ',');
    const bool yes = !pattern.starts_with('!');
    patterns_.emplace_back(yes, Glob(pattern.substr(yes ? 0 : 1), false));
  }
}

bool Wildmat::matches(std::string_view name) const {
  for (size_t i = patterns_.size(); i-- > 0;) {
    if (patterns_[i].second.matches(name)) return patterns_[i].first;
  }
  return false;
}

}  // namespace tidings
