// One article, verified, in pieces. However large it is, and however slowly it is taken, little of it is in memory.
#pragma once

#include "store/article_reader.h"

namespace tidings {

class ArticleStream {
 public:
  static constexpr size_t kPieceBytes = size_t{128} << 10;

  ArticleStream(Store& store, uint64_t sequence);

  // False if its bytes have gone, or are damaged.
  [[nodiscard]] bool found() const { return size_ > 0; }
  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] bool holdsNul() const { return file_ ? holdsNul_ : whole_.find('\0') != std::string_view::npos; }
  // What follows `offset`, up to kPieceBytes; empty at the end. It is good until the next call.
  std::string_view read(uint64_t offset);

 private:
  bool verify(uint64_t sequence, uint32_t offset, uint32_t recordBytes);
  std::string_view readFile(uint64_t offset, uint64_t end);

  ArticleReader reader_;
  std::string_view whole_;               // of a short article
  std::shared_ptr<SegmentReader> file_;  // of a long one; it stays readable if its segment is deleted
  uint64_t start_ = 0;
  uint64_t size_ = 0;
  bool holdsNul_ = false;
  Buffer buffer_;
};

}  // namespace tidings
