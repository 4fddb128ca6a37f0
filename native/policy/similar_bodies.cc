#include "policy/similar_bodies.h"

#include <cstring>

#include "article/ascii.h"

namespace tidings {
namespace {

constexpr size_t kRunLetters = 12;  // of five bits each
constexpr size_t kMostSketchedBytes = 65536;
constexpr size_t kLongestSignature = 1000;
constexpr ptrdiff_t kMostEmptyBins = 16;  // which takes about 100 letters
constexpr size_t kLeastPercentAlike = 45;
constexpr size_t kBandBins = 3;

constexpr uint64_t scrambled(uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15;
  return (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
}

std::string_view withoutSignature(std::string_view body) {
  const size_t from = body.size() - std::min(body.size(), kLongestSignature);
  return body.substr(0, std::min(body.find("\n-- \n", from), body.find("\n--\n", from)));
}

bool isQuotation(std::string_view line) {
  return line.starts_with('>') || line.starts_with('|') || line.starts_with(':');
}

// Calls `visit(slot, check)` for every three bins that hold something.
void forEachBand(const Sketch& sketch, size_t slots, const auto& visit) {
  for (size_t at = 0; at + kBandBins <= sketch.size(); at += kBandBins) {
    uint32_t band = 0;
    std::memcpy(&band, &sketch[at], kBandBins);
    const uint64_t hash = scrambled((uint64_t{at} << 32) | band);
    if (band != 0) visit((hash >> 32) % slots, static_cast<uint16_t>(hash >> 16));
  }
}

bool areAlike(const Sketch& a, const Sketch& b) {
  size_t used = 0;
  size_t differing = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    used += (a[i] | b[i]) != 0 ? 1 : 0;
    differing += a[i] != b[i] ? 1 : 0;
  }
  return (used - differing) * 100 >= used * kLeastPercentAlike;
}

}  // namespace

std::optional<Sketch> sketchOf(std::string_view body) {
  std::array<uint64_t, Sketch().size()> least{};
  least.fill(UINT64_MAX);
  uint64_t run = 0;
  size_t letters = 0;
  for (body = withoutSignature(body).substr(0, kMostSketchedBytes); !body.empty();) {
    std::string_view line = trim(takeUntil(body, '\n'));
    if (isQuotation(line)) continue;
    for (auto word = takeWord(line); !word.empty(); word = takeWord(line)) {
      // In a script without spaces, a word is a whole sentence.
      if (static_cast<uint8_t>(word.front()) < 128 && std::ranges::any_of(word, isDigit)) continue;
      for (const char c : word) {
        if (static_cast<uint8_t>(c) < 128 && !isLetter(c)) continue;
        run = (run << 5) | (static_cast<uint8_t>(c) & 31U);
        if (++letters < kRunLetters) continue;
        const uint64_t hash = scrambled(run << (64 - (5 * kRunLetters)) >> (64 - (5 * kRunLetters)));
        least[hash >> 58] = std::min(least[hash >> 58], hash);
      }
    }
  }
  if (std::ranges::count(least, UINT64_MAX) > kMostEmptyBins) return std::nullopt;
  Sketch sketch{};
  for (size_t i = 0; i < sketch.size(); ++i)
    sketch[i] = least[i] == UINT64_MAX ? 0 : static_cast<uint8_t>(1 + (least[i] % 255));
  return sketch;
}

void SimilarBodies::prefetch(const Sketch& sketch) const {
  forEachBand(sketch, kIndexSlots, [this](size_t slot, uint16_t /*check*/) { __builtin_prefetch(&index_[slot]); });
}

// Of several, the one with most members, so that a flood is not spread thin.
std::optional<uint16_t> SimilarBodies::find(const Sketch& sketch) const {
  std::optional<uint16_t> best;
  forEachBand(sketch, kIndexSlots, [&](size_t slot, uint16_t check) {
    if (index_[slot].check != check) return;
    const Family& family = families_[index_[slot].family];
    if ((!best || family.seen.count > families_[*best].seen.count) && areAlike(sketch, family.sketch))
      best = index_[slot].family;
  });
  return best;
}

bool SimilarBodies::add(const Sketch& sketch, const RepeatLimit& limit, int64_t now, bool dryRun) {
  const std::optional<uint16_t> found = find(sketch);
  Family family = found ? families_[*found] : Family{sketch, {}};
  const bool tooMany = family.seen.add(limit, now);
  if (dryRun) return tooMany;
  const auto place = found ? *found : static_cast<uint16_t>(made_++ % kFamilies);
  families_[place] = family;
  forEachBand(family.sketch, kIndexSlots, [&](size_t slot, uint16_t check) { index_[slot] = {check, place}; });
  return tooMany;
}

}  // namespace tidings
