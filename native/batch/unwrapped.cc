#include "batch/unwrapped.h"

#include "article/ascii.h"
#include "batch/sniff.h"

namespace tidings {

// Releases a byte-order mark, blank lines and wrapper lines. Returns the start of what follows.
std::string_view Unwrapped::skipPreamble() {
  Window& window = windows_.back();
  firstLine_ = 1;
  if (window.at(0, kByteOrderMark.size()).starts_with(kByteOrderMark)) window.release(kByteOrderMark.size());
  for (;;) {
    const std::string_view start = window.at(window.released(), kSniffBytes).substr(0, kSniffBytes);
    const size_t blanks = std::min(start.find_first_not_of(" \t\r\n"), start.size());
    const size_t skipped = start == "\x1A" ? 1 : std::max(blanks, wrapperLineLength(start));
    if (skipped == 0) return start;
    firstLine_ += static_cast<uint64_t>(std::ranges::count(start.substr(0, skipped), '\n'));
    window.release(window.released() + skipped);
  }
}

Unwrapped::Unwrapped(Source& source, const Scratch& scratch, const Limits& limits, Stopwatch& watch, Expansion* file) {
  const size_t reach = (2 * limits.articleBytes) + (size_t{64} << 10);
  windows_.emplace_back(source, scratch, reach, limits.uploadBytes);
  for (start_ = skipPreamble(); compressionOf(start_) != Compression::none; start_ = skipPreamble()) {
    if (expanders_.size() == limits.wrapperDepth) {
      refusal_ = "the batch is compressed more than " + std::to_string(limits.wrapperDepth) +
                 " times over (max-wrapper-depth)";
      return;
    }
    expanders_.emplace_back(window(), windows_.front(), file, scratch, limits, watch);
    windows_.emplace_back(expanders_.back(), scratch, reach, limits.uploadBytes);
  }
}

}  // namespace tidings
