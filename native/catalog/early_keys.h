// Cancel-Keys that wait for their targets. The oldest make way, so no flood can make them many.
#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "log/format.h"
#include "log/serial.h"

namespace tidings {

class EarlyKeys {
 public:
  static constexpr size_t kMost = 65536;
  static constexpr size_t kMostForOne = 16;
  static constexpr int64_t kKeptMs = int64_t{14} * 86'400'000;

  void add(const EarlyKey& key);
  [[nodiscard]] bool awaits(const Hash128& target) const { return !keys_.empty() && byTarget_.contains(target.low); }
  // Whether one opens any of the locks, given by their prints.
  [[nodiscard]] bool open(const Hash128& target, std::span<const uint64_t> locks, int64_t nowMs) const;
  [[nodiscard]] size_t size() const { return keys_.size(); }

  void encode(ByteWriter& writer) const;
  void decode(ByteReader& reader);

 private:
  void drop(uint64_t serial);

  uint64_t nextSerial_ = 0;
  std::map<uint64_t, EarlyKey> keys_;                             // by serial number
  std::unordered_map<uint64_t, std::vector<uint64_t>> byTarget_;  // by half of the hash: rising serial numbers
};

}  // namespace tidings
