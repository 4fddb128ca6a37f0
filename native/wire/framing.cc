#include "wire/framing.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "system/errors.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tidings {
namespace {

constexpr size_t kSmallestInbox = size_t{8} << 10;
constexpr size_t kFullRead = size_t{256} << 10;  // small enough to be parsed from the cache that it was read into

}  // namespace

void appendStuffed(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size());
    if (text.front() == '.') out.push_back('.');
    out.append(text.data(), length).append("\r\n", 2);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

std::span<char> Inbox::room() {
  const size_t decoded = written_ - start_;
  const size_t held = decoded + (end_ - read_);
  const size_t wanted = std::max({kSmallestInbox, 2 * held, filled_ ? std::min(4 * buffer_.size(), kFullRead) : 0});
  const bool grow = wanted > buffer_.size();
  if (grow || start_ > 0 || (decoded == 0 && read_ > 0) || buffer_.size() - end_ < buffer_.size() / 4) {
    Buffer larger = grow ? Buffer(std::max(wanted, 2 * buffer_.size())) : Buffer();
    char* to = grow ? larger.data() : buffer_.data();
    if (decoded > 0) std::memmove(to, buffer_.data() + start_, decoded);
    if (held > decoded) std::memmove(to + decoded, buffer_.data() + read_, held - decoded);
    if (grow) buffer_ = std::move(larger);
    start_ = 0;
    written_ = read_ = decoded;
    end_ = held;
  }
  return buffer_.span().subspan(end_);
}

void Inbox::added(size_t count) {
  end_ += count;
  filled_ = end_ == buffer_.size();
}

void Inbox::shrink() {
  if (start_ != written_ || !empty()) return;
  buffer_ = Buffer();
  start_ = written_ = read_ = end_ = 0;
  filled_ = false;
}

bool Inbox::atLongLine() const {
  return end_ - read_ >= kLongestLine && std::memchr(buffer_.data() + read_, '\n', kLongestLine) == nullptr;
}

std::optional<std::string_view> Inbox::peekLine() const {
  const std::string_view rest(buffer_.data() + read_, std::min(end_ - read_, kLongestLine));
  const size_t length = rest.find('\n');
  if (length != std::string_view::npos)
    return rest.substr(0, length > 0 && rest[length - 1] == '\r' ? length - 1 : length);
  if (rest.size() < kLongestLine) return std::nullopt;
  throw BadRequest("a line passes the limit of " + std::to_string(kLongestLine) + " bytes");
}

void Inbox::dropLine() {
  read_ += peekLine().value_or("").size();
  bareEnds_ = buffer_.data()[read_] == '\n';
  read_ += bareEnds_ ? 1 : 2;
}

std::string_view Inbox::takeLinePart() {
  const std::string_view rest(buffer_.data() + read_, end_ - read_);
  const std::string_view part = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
  read_ += part.size();
  return part;
}

// Takes a stuffed dot too, once it is known to be one.
bool Inbox::atLastLine() {
  const std::string_view rest(buffer_.data() + read_, end_ - read_);
  if (rest.starts_with(".\r\n") || (bareEnds_ && rest.starts_with(".\n"))) {
    read_ += rest.find('\n') + 1;
    return true;
  }
  if (rest == "." || rest == ".\r") return false;
  ++read_;
  atLineStart_ = false;
  return false;
}

// Returns false if the line's end has not come.
bool Inbox::decodeLine() {
  char* const base = buffer_.data();
  const auto* end = static_cast<const char*>(std::memchr(base + read_, '\n', end_ - read_));
  size_t length = end == nullptr ? end_ - read_ : static_cast<size_t>(end - base) - read_;
  const bool carriage = length > 0 && base[read_ + length - 1] == '\r';
  length -= carriage ? 1 : 0;
  std::memmove(base + written_, base + read_, length);
  written_ += length;
  read_ += length;
  atLineStart_ = end != nullptr && (carriage || bareEnds_);
  if (end == nullptr) return false;
  base[written_++] = '\n';
  read_ += carriage ? 2 : 1;
  return true;
}

// Nearly every line is short and ends in CRLF. Searching and copying the same number of bytes for each takes no branch
// on its length, which would be mispredicted. The copy overshoots, so it needs a gap before what is still to be read.
void Inbox::decodeShortLines() {
#ifdef __SSE2__
  constexpr size_t kSpan = 96;
  if (!atLineStart_ || read_ - written_ < kSpan) return;
  const char* from = buffer_.data() + read_;
  char* to = buffer_.data() + written_;
  const auto feedsAt = [&from](size_t at) -> uint64_t {
    return static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(load<__m128i>(from + at), _mm_set1_epi8('\n'))));
  };
  for (const char* const end = buffer_.data() + end_; static_cast<size_t>(end - from) >= kSpan && *from != '.';) {
    const int early = std::countr_zero(feedsAt(0) | (feedsAt(16) << 16) | (feedsAt(32) << 32) | (uint64_t{1} << 48));
    const int late = std::countr_zero(feedsAt(48) | (feedsAt(64) << 16) | (feedsAt(80) << 32) | (uint64_t{1} << 48));
    const size_t feed = static_cast<size_t>(early) + static_cast<size_t>(late & -static_cast<int>(early == 48));
    if (feed == 0 || feed == kSpan || from[feed - 1] != '\r') break;
    std::memcpy(to, from, kSpan);
    to[feed - 1] = '\n';
    to += feed;
    from += feed + 1;
  }
  read_ = static_cast<size_t>(from - buffer_.data());
  written_ = static_cast<size_t>(to - buffer_.data());
#endif
}

std::optional<Inbox::Block> Inbox::takeBlock(size_t limit) {
  bool ended = false;
  for (decodeShortLines(); read_ < end_; decodeShortLines()) {
    if (atLineStart_ && buffer_.data()[read_] == '.') {
      ended = atLastLine();
      if (atLineStart_) break;
    } else if (!decodeLine()) {
      break;
    }
  }
  if (dropped_ + (written_ - start_) > limit) dropped_ += std::exchange(written_, start_) - start_;
  if (!ended) return std::nullopt;
  const Block block{{buffer_.data() + start_, written_ - start_}, std::exchange(dropped_, 0) + (written_ - start_)};
  start_ = written_;
  return block;
}

}  // namespace tidings
