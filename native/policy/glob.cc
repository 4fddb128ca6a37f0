#include "policy/glob.h"

#include <algorithm>
#include <bitset>

#include "article/ascii.h"
#include "system/bits.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr size_t kGlobWords = 8;
constexpr size_t kRuleGlobWords = 128;  // a rule has up to 2,000 characters of four bytes

constexpr bool continuesCharacter(unsigned byte) { return (byte & 0xC0) == 0x80; }

// Where the set that opens at `at` closes, if one does. A bracket that comes first in it is a member.
size_t endOfSet(std::string_view pattern, size_t at) {
  if (pattern[at] != '[') return std::string_view::npos;
  return pattern.find(']', at + (pattern.substr(at).starts_with("[^") ? 3 : 2));
}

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
      allowSet("", true);
      continue;
    }
    if (const size_t end = dialect == Dialect::search ? endOfSet(pattern, i) : 0; end > i && end < pattern.size()) {
      const bool negated = pattern[i + 1] == '^';
      allowSet(pattern.substr(0, end).substr(i + (negated ? 2 : 1)), negated);
      i = end;
      continue;
    }
    if (pattern[i] == '\\' && i + 1 < pattern.size() && dialect != Dialect::controlRule) ++i;
    allow(places_, static_cast<uint8_t>(pattern[i]));
    if (anyCase && isLetter(pattern[i])) allow(places_, static_cast<uint8_t>(pattern[i] ^ 32));
  }
}

void Glob::allow(size_t place, uint8_t byte) { setBit(Bits(advance_).subspan(byte * words_, words_), place); }

void Glob::allowSet(std::string_view members, bool negated) {
  if (std::ranges::any_of(members, [](char c) { return static_cast<uint8_t>(c) > 127; }))
    throw BadRequest("a set in brackets may list only ASCII characters");
  std::bitset<256> listed;
  for (size_t i = 0; i < members.size(); ++i) {
    const auto first = static_cast<uint8_t>(members[i]);
    if (i + 2 < members.size() && members[i + 1] == '-') i += 2;
    for (unsigned byte = first; byte <= static_cast<uint8_t>(members[i]); ++byte) listed.set(byte);
  }
  for (unsigned byte = 0; byte < 256; ++byte) {
    if (listed[byte] != negated && !continuesCharacter(byte)) allow(places_, static_cast<uint8_t>(byte));
  }
  if (negated) setBit(singles_, places_);
}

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
