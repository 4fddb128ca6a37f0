#include "query/overview_cache.h"

#include <algorithm>

#include "query/overview.h"

namespace tidings {

constexpr size_t kUsualOverviewBytes = 300;
// So buckets are under half full, and seldom overflow.
constexpr size_t kCacheBytesPerBucket = 512;
constexpr size_t kPrefetchedAhead = 6;
constexpr size_t kCacheLineBytes = 64;
using OverviewSize = uint16_t;  // comes before each in the ring

// An odd number of buckets spreads a group whose articles came at regular steps.
OverviewCache::OverviewCache(size_t mostBytes)
    : buckets_((mostBytes / kCacheBytesPerBucket) | 1),
      ringBytes_(mostBytes - std::min(mostBytes, buckets_ * sizeof(Bucket))) {}

const char* OverviewCache::find(uint64_t sequence) const {
  if (!table_) return nullptr;
  for (const Slot& slot : table_[sequence % buckets_]) {
    if (slot.sequence == sequence && written_ - slot.start <= ringBytes_)
      return ring_.data() + (slot.start % ringBytes_);
  }
  return nullptr;
}

// A group's overviews lie far apart, so without this most of a list's time goes in waiting for memory.
void OverviewCache::prefetch(std::span<const uint64_t> coming, size_t bytes) const {
  if (coming.size() <= 2 * kPrefetchedAhead) return;
  const Bucket& bucket = table_[coming[2 * kPrefetchedAhead] % buckets_];
  __builtin_prefetch(&bucket.front());
  __builtin_prefetch(&bucket.back().start);
  const char* soon = find(coming[kPrefetchedAhead]);
  if (soon == nullptr) return;
  bytes = std::min(bytes, static_cast<size_t>(ring_.data() + ringBytes_ - soon));
  for (size_t at = 0; at < bytes; at += kCacheLineBytes) __builtin_prefetch(soon + at);
}

size_t OverviewCache::copy(std::span<const uint64_t> sequences, std::optional<size_t> place, std::string& to,
                           size_t enough) {
  const size_t likelyBytes =
      place ? std::min((*place + 2) * kCacheLineBytes, kUsualOverviewBytes) : kUsualOverviewBytes;
  const std::scoped_lock lock(mutex_);
  size_t count = 0;
  for (; count < sequences.size() && to.size() < enough; ++count) {
    const char* kept = find(sequences[count]);
    if (kept == nullptr) break;
    prefetch(sequences.subspan(count), likelyBytes);
    const std::string_view overview(kept + sizeof(OverviewSize), load<OverviewSize>(kept));
    to.append(place ? overviewField(overview, *place) : overview) += '\n';
  }
  statistics_.hits += count;
  return count;
}

size_t OverviewCache::countMissing(std::span<const uint64_t> sequences) {
  const std::scoped_lock lock(mutex_);
  const auto kept = std::ranges::find_if(sequences, [this](uint64_t sequence) { return find(sequence) != nullptr; });
  return static_cast<size_t>(kept - sequences.begin());
}

void OverviewCache::add(uint64_t sequence, std::string_view overview) {
  const std::scoped_lock lock(mutex_);
  const size_t bytes = sizeof(OverviewSize) + overview.size();
  if (overview.size() > kLongestOverview || bytes > ringBytes_ || find(sequence) != nullptr) return;
  if (!table_) {
    ring_ = Buffer(ringBytes_);
    // NOLINTNEXTLINE(*-no-malloc): unlike new, it does not touch the pages
    table_.reset(static_cast<Bucket*>(std::calloc(buckets_, sizeof(Bucket))));
    if (!table_) return;
  }
  if (const size_t left = ringBytes_ - (written_ % ringBytes_); left < bytes) written_ += left;
  put(put(ring_.data() + (written_ % ringBytes_), bytesOf(static_cast<OverviewSize>(overview.size()))), overview);
  const auto freeThenOldest = [](const Slot& slot) { return slot.sequence == 0 ? 0 : slot.start + 1; };
  *std::ranges::min_element(table_[sequence % buckets_], {}, freeThenOldest) = {sequence, written_};
  written_ += bytes;
  statistics_.bytes = std::min<uint64_t>(written_, ringBytes_) + (buckets_ * sizeof(Bucket));
}

void OverviewCache::noteMisses(size_t count) {
  const std::scoped_lock lock(mutex_);
  statistics_.misses += count;
}

uint64_t OverviewCache::usualCapacity() const { return ringBytes_ / kUsualOverviewBytes; }

OverviewCache::Statistics OverviewCache::statistics() {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

}  // namespace tidings
