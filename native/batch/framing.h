// Decides whether the article after a batch line is whole, and where the next one starts.
#pragma once

#include <optional>

#include "batch/window.h"

namespace tidings {

struct Frame {
  enum class Kind : uint8_t {
    noLine,      // there is no batch line here
    cutLine,     // the input ends inside the batch line
    cutArticle,  // the input ends inside the article
    miscounted,  // something other than a batch line follows the article
    whole,
  };
  Kind kind = Kind::noLine;
  uint64_t count = 0;  // as the line gives it
  uint64_t start = 0;  // of the article
  uint64_t end = 0;
  uint64_t next = 0;  // the next batch line, or the end of input
  bool crlf = false;
};

class Framing {
 public:
  explicit Framing(Window& window) : window_(window) {}

  Frame examine(uint64_t offset);
  // The first place from `offset` on that may be a batch line. Releases what it passes.
  std::optional<uint64_t> search(uint64_t offset);
  // The first bytes of an article, for finding its Message-ID; fewer once looking ahead has cost too much.
  std::string_view head(uint64_t offset);

 private:
  Frame readLine(uint64_t offset);
  bool firstLineHasCrlf(const Frame& frame);
  void fitCrlf(Frame& frame);
  void fit(Frame& frame, uint64_t end);
  std::optional<uint64_t> endCountingCrlfOnce(const Frame& frame);
  uint64_t skip(uint64_t offset, std::string_view bytes);
  bool afford(uint64_t bytes);

  Window& window_;
  uint64_t lookedAhead_ = 0;
  bool countsCrlfOnce_ = false;  // as the last CRLF article did
};

}  // namespace tidings
