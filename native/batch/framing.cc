#include "batch/framing.h"

#include <algorithm>

#include "article/ascii.h"

namespace tidings {
namespace {

using Kind = Frame::Kind;

constexpr size_t kUsualLine = 24;
constexpr size_t kLongestFrameLine = 1024;
constexpr size_t kStep = size_t{16} << 10;
constexpr uint64_t kHugeCount = uint64_t{1} << 56;

// `#! rnews N`, with the blanks optional and anything after N ignored.
// A line that `text` holds only the start of is a cutLine.
Frame parseLine(std::string_view text) {
  size_t at = 0;
  const auto mismatch = [&] { return Frame{.kind = at == text.size() ? Kind::cutLine : Kind::noLine}; };
  for (const std::string_view word : {"#!", "rnews"}) {
    for (const char c : word) {
      if (at == text.size() || text[at] != c) return mismatch();
      ++at;
    }
    while (at < text.size() && isBlank(text[at])) ++at;
  }
  if (at == text.size() || !isDigit(text[at])) return mismatch();
  uint64_t count = 0;
  for (; at < text.size() && isDigit(text[at]); ++at) {
    count = std::min((count * 10) + static_cast<uint64_t>(text[at] - '0'), kHugeCount);
  }
  const size_t end = text.find('\n', at);
  if (end == std::string_view::npos) return {.kind = Kind::cutLine};
  return {.kind = Kind::whole, .count = count, .start = end + 1};
}

}  // namespace

Frame Framing::examine(uint64_t offset) {
  Frame frame = readLine(offset);
  if (frame.kind != Kind::whole) return frame;
  frame.crlf = firstLineHasCrlf(frame);
  if (frame.crlf) {
    fitCrlf(frame);
  } else {
    fit(frame, frame.start + frame.count);
  }
  return frame;
}

// Asks for little at first, so that a slow sender's article does not wait for much of the next.
Frame Framing::readLine(uint64_t offset) {
  for (const size_t want : {kUsualLine, kLongestFrameLine}) {
    const std::string_view text = window_.at(offset, want).substr(0, want);
    Frame frame = parseLine(text);
    frame.start += offset;
    if (frame.kind != Kind::cutLine || text.size() < want) return frame;
  }
  return {};
}

bool Framing::firstLineHasCrlf(const Frame& frame) {
  // Where a CRLF counts as one byte, the first line may end one byte past the count.
  const uint64_t end = frame.start + frame.count + 1;
  char last = 0;
  for (uint64_t at = frame.start; at < end;) {
    const size_t want = std::min<uint64_t>(end - at, at == frame.start ? 256 : kStep);
    const std::string_view text = window_.at(at, want).substr(0, want);
    const size_t lineEnd = text.find('\n');
    if (lineEnd != std::string_view::npos) return (lineEnd > 0 ? text[lineEnd - 1] : last) == '\r';
    if (text.size() < want || !afford(want)) break;
    last = text.back();
    at += want;
  }
  return false;
}

// The count may take each CRLF as two bytes or as one. Two is tried first: it gives the nearer end,
// and the further one could fall on a later batch line by chance.
void Framing::fitCrlf(Frame& frame) {
  fit(frame, frame.start + frame.count);
  const bool fitsAsTwo = frame.kind == Kind::whole;
  if (fitsAsTwo && frame.next == frame.end && !countsCrlfOnce_) return;
  const std::optional<uint64_t> end = endCountingCrlfOnce(frame);
  Frame once = frame;
  once.kind = Kind::cutArticle;
  if (end) fit(once, *end);
  const bool preferred = fitsAsTwo ? once.end <= frame.next || countsCrlfOnce_ : true;
  if (once.kind == Kind::whole && preferred) {
    frame = once;
    countsCrlfOnce_ = true;
  } else if (countsCrlfOnce_ && once.kind == Kind::cutArticle && window_.at(frame.next, 1).empty()) {
    frame.kind = Kind::cutArticle;
  } else if (fitsAsTwo) {
    countsCrlfOnce_ = false;
  }
}

void Framing::fit(Frame& frame, uint64_t end) {
  frame.end = end;
  const std::string_view last = window_.at(end - 1, 2);
  if (last.empty() || (frame.crlf && last == "\r")) {
    frame.kind = Kind::cutArticle;
    return;
  }
  frame.next = skip(end, " \t\r\n");
  if (window_.at(frame.next, 1).starts_with('\x1A')) {
    const uint64_t after = skip(frame.next, "\x1A \t\r\n");
    if (window_.at(after, 1).empty()) frame.next = after;
  }
  frame.kind = readLine(frame.next).kind == Kind::noLine ? Kind::miscounted : Kind::whole;
}

std::optional<uint64_t> Framing::endCountingCrlfOnce(const Frame& frame) {
  uint64_t at = frame.start;
  for (uint64_t left = frame.count; left > 0;) {
    const size_t want = std::min<uint64_t>(left, kStep);
    const std::string_view text = window_.at(at, want + 1).substr(0, want + 1);
    if (text.size() < want || !afford(want)) return std::nullopt;
    // A CR before an LF is not counted; the LF is, in this step or the next.
    left -= want;
    for (size_t lf = text.find('\n', 1); lf != std::string_view::npos; lf = text.find('\n', lf + 1)) {
      if (text[lf - 1] == '\r') ++left;
    }
    at += want;
  }
  return at;
}

uint64_t Framing::skip(uint64_t offset, std::string_view bytes) {
  for (size_t want = 1;; want = std::min(want * 2, kStep)) {
    const std::string_view text = window_.at(offset, want).substr(0, want);
    const size_t length = std::min(text.find_first_not_of(bytes), text.size());
    offset += length;
    if (length < want || !afford(length)) return offset;
  }
}

std::optional<uint64_t> Framing::search(uint64_t offset) {
  for (;;) {
    window_.release(offset);
    const std::string_view text = window_.at(offset, 2);
    if (text.size() < 2) return std::nullopt;
    if (const size_t found = text.find("#!"); found != std::string_view::npos) {
      window_.release(offset + found);
      return offset + found;
    }
    offset += text.size() - 1;
  }
}

std::string_view Framing::head(uint64_t offset) {
  const size_t want = afford(kStep / 4) ? kStep : 256;
  return window_.at(offset, want).substr(0, want);
}

// Each candidate in a damaged stretch may ask for a long look ahead. The total is held in proportion to
// the input, so that a batch of nothing but damage costs linear time. Real batches stay far below it.
bool Framing::afford(uint64_t bytes) {
  if (lookedAhead_ > (uint64_t{256} << 20) + (8 * window_.released())) return false;
  lookedAhead_ += bytes;
  return true;
}

}  // namespace tidings
