// The overviews that were made lately, by sequence number. An article's overview never changes, so nothing
// here goes stale. Whether the article is still in a group is for the catalog to say. Thread-safe.
//
// It is one ring of text, in which the newest overwrites the oldest, and a table of places in that ring. Neither takes
// memory until it is used, and readers copy what they need, so one who stalls holds on to nothing.
#pragma once

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>

#include "system/bytes.h"

namespace tidings {

class OverviewCache {
 public:
  // A longer one is not kept, so that a few odd articles cannot push out all the rest.
  static constexpr size_t kLongestOverview = size_t{8} << 10;

  struct Statistics {
    uint64_t hits = 0;
    uint64_t misses = 0;
    uint64_t bytes = 0;
  };

  // The limit covers the ring and the table.
  explicit OverviewCache(size_t mostBytes);

  // Appends the overviews of the first of these, or only the field at `place`, each with an LF. It stops at one that is
  // not here, or once `to` has `enough` bytes. Returns how many it gave.
  size_t copy(std::span<const uint64_t> sequences, std::optional<size_t> place, std::string& to, size_t enough);
  // How many of the first of these are not here.
  size_t countMissing(std::span<const uint64_t> sequences);
  void add(uint64_t sequence, std::string_view overview);
  // Of overviews that a reader had to wait for.
  void noteMisses(size_t count);

  // How many overviews of the usual size it holds.
  [[nodiscard]] uint64_t usualCapacity() const;

  Statistics statistics();

 private:
  struct Slot {
    uint64_t sequence;  // 0 if it is free
    uint64_t start;     // how many bytes had gone into the ring before it
  };
  using Bucket = std::array<Slot, 4>;
  struct Free {
    void operator()(Bucket* table) const { std::free(table); }  // NOLINT(*-no-malloc)
  };

  // Null if it is not here.
  [[nodiscard]] const char* find(uint64_t sequence) const;
  void prefetch(std::span<const uint64_t> coming, size_t bytes) const;

  const size_t buckets_;
  const size_t ringBytes_;
  std::mutex mutex_;
  std::unique_ptr<Bucket[], Free> table_;
  Buffer ring_;
  uint64_t written_ = 0;
  Statistics statistics_;
};

}  // namespace tidings
