// Reads articles out of the log and verifies them. One that is damaged is never returned: it is marked
// lost, which takes it out of its groups and feeds and lets its ID be accepted again.
#pragma once

#include <span>
#include <vector>

#include "store/store.h"

namespace tidings {

class ArticleReader {
 public:
  explicit ArticleReader(Store& store) : store_(store) {}

  // Reads about half a megabyte's worth from the front of `sequences`, which must be durable and in order,
  // and advances it. Articles whose bytes have gone are left out. The records are good until the next call.
  std::span<const ArticleRecord> read(std::span<const uint64_t>& sequences);
  // Null if the article's bytes have gone.
  const ArticleRecord* read(uint64_t sequence);

 private:
  struct Wanted {
    uint64_t sequence;
    Position position;
    uint32_t bytes;
  };
  // Neighbouring records, fetched by one read.
  struct Extent {
    std::shared_ptr<File> file;
    Position position;
    uint32_t bytes;
    size_t records;
  };

  size_t plan(std::span<const uint64_t>& sequences);
  void decode(const Extent& extent, std::string_view bytes, std::span<const Wanted> wanted);
  void markLost(const Wanted& wanted);

  Store& store_;
  Buffer buffer_;
  std::vector<Wanted> wanted_;
  std::vector<Extent> extents_;
  std::vector<ArticleRecord> records_;
};

}  // namespace tidings
