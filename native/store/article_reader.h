// Reads articles out of the log and verifies them; nothing else knows where their bytes lie. One that is damaged is
// never returned: it is marked lost, which takes it out of its groups and feeds and lets its ID be accepted again.
// Bytes from the bucket may have been damaged on their way, so those only give TryLater.
#pragma once

#include <span>
#include <vector>

#include "log/read_ahead.h"
#include "store/store.h"

namespace tidings {

class ArticleReader {
 public:
  // `bulk` is for one that may go through many megabytes in order. It then holds some megabytes until it is destroyed.
  enum class Use : uint8_t { few, bulk };

  explicit ArticleReader(Store& store, Use use = Use::few)
      : store_(store), ahead_(use == Use::bulk ? std::make_unique<ReadAhead>(store.segments_) : nullptr) {}

  // Sets out to read these, in this order. The caller keeps them.
  void start(std::span<const uint64_t> sequences) { unread_ = sequences; }
  // About half a megabyte's worth, good until the next call; empty at the end. Articles that have gone are left out.
  std::span<const ArticleRecord> next();

  // How many of them next() has yet to come to.
  [[nodiscard]] size_t unread() const { return unread_.size(); }

  void forEach(std::span<const uint64_t> sequences, const auto& visit) {
    start(sequences);
    for (auto records = next(); !records.empty(); records = next()) std::ranges::for_each(records, std::ref(visit));
  }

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
    std::shared_ptr<SegmentReader> file;
    Position position;
    uint32_t bytes;
    size_t records;
    std::optional<size_t> fetched;  // how many of the bytes are there already

    // Whether it is worth reading on to a record there.
    [[nodiscard]] bool isNear(uint32_t offset) const;
  };

  size_t plan(const ReadView& view);
  void readPlanned(size_t total);
  void fetchRemote(std::span<char> room);
  bool fetch(const Extent& extent, std::span<char> room, std::span<const Wanted> wanted, bool lastTry);
  void markLost(const Wanted& wanted);

  Store& store_;
  std::unique_ptr<ReadAhead> ahead_;  // null unless it reads in bulk
  Position durable_;                  // when the plan was made
  std::span<const uint64_t> unread_;
  Buffer buffer_;
  std::vector<Wanted> wanted_;
  std::vector<Extent> extents_;
  std::vector<ArticleRecord> records_;
};

}  // namespace tidings
