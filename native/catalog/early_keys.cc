#include "catalog/early_keys.h"

#include <algorithm>

namespace tidings {
namespace {

bool isTooOld(const EarlyKey& key, int64_t nowMs) {
  return nowMs > key.arrivalMs &&
         static_cast<uint64_t>(nowMs) - static_cast<uint64_t>(key.arrivalMs) > EarlyKeys::kKeptMs;
}

}  // namespace

void EarlyKeys::add(const EarlyKey& key) {
  while (!keys_.empty() && isTooOld(keys_.begin()->second, key.arrivalMs)) drop(keys_.begin()->first);
  if (awaits(key.target) && byTarget_.at(key.target.low).size() == kMostForOne) drop(byTarget_.at(key.target.low)[0]);
  if (keys_.size() == kMost) drop(keys_.begin()->first);
  byTarget_[key.target.low].push_back(nextSerial_);
  keys_.emplace_hint(keys_.end(), nextSerial_++, key);
}

void EarlyKeys::drop(uint64_t serial) {
  const auto serials = byTarget_.find(keys_.at(serial).target.low);
  std::erase(serials->second, serial);
  if (serials->second.empty()) byTarget_.erase(serials);
  keys_.erase(serial);
}

bool EarlyKeys::open(const Hash128& target, std::span<const uint64_t> locks, int64_t nowMs) const {
  return awaits(target) && std::ranges::any_of(byTarget_.at(target.low), [&](uint64_t serial) {
           const EarlyKey& key = keys_.at(serial);
           return key.target == target && !isTooOld(key, nowMs) && std::ranges::find(locks, key.opens) != locks.end();
         });
}

void EarlyKeys::encode(ByteWriter& writer) const {
  writer.add(static_cast<uint32_t>(keys_.size()));
  for (const auto& [serial, key] : keys_) writer.add(key);
}

void EarlyKeys::decode(ByteReader& reader) {
  for (auto count = reader.take<uint32_t>(); count > 0; --count) add(reader.take<EarlyKey>());
}

}  // namespace tidings
