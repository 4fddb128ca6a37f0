// Bytes that are written once, and then read once in the same order. All but the last piece go to a scratch file,
// past the cache. Another thread moves one piece while the caller works on the next, so up to three are in memory.
#pragma once

#include <future>

#include "system/bytes.h"
#include "system/spill.h"

namespace tidings {

class Staging {
 public:
  explicit Staging(Scratch scratch) : scratch_(std::move(scratch)) {}

  // Where to write next; never empty.
  std::span<char> room();
  void added(size_t count) { used_ += count; }

  // Returns 0 only at the end.
  size_t read(std::span<char> into);
  [[nodiscard]] bool empty() const { return unread_.empty() && nextRead_ == piecesInFile_ && used_ == 0; }
  void clear();

 private:
  void awaitMove();
  void startReading();

  Scratch scratch_;
  std::unique_ptr<File> file_;
  Buffer last_;  // the piece that follows those in the file
  size_t used_ = 0;
  Buffer moving_;  // on its way to or from the file
  Buffer fetched_;
  std::string_view unread_;  // of fetched_ or last_
  uint64_t piecesInFile_ = 0;
  uint64_t nextRead_ = 0;
  std::future<void> move_;  // last, so that it ends before what it uses
};

}  // namespace tidings
