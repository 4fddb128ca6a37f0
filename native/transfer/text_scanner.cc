#include "transfer/text_scanner.h"

#include "article/ascii.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

constexpr int kMostSeparatorLines = 8;
constexpr int kMostBlankLines = 100;
constexpr int kMostStrayLines = 8;

bool isNntpReply(std::string_view line) { return line.size() > 3 && line[3] == ' ' && parseNumber(line.substr(0, 3)); }

// Of a line that is no header.
bool endsHeaders(std::string_view line, const HeaderBlock& block, bool expected) {
  const Separator kind = separatorOf(line);
  if (kind == Separator::mmdf || kind == Separator::dot) return true;
  return !expected && (kind != Separator::none || block.required() < 2);
}

bool mayFollow(Separator first, Separator next, bool wire) {
  if (first == Separator::dot) return wire ? next != Separator::dot : next == Separator::reply;
  if (first == Separator::mmdf) return next != Separator::dot;
  return isFromLine(first) && (next == Separator::quotedMail || next == Separator::reader);
}

}  // namespace

std::string withoutDigits(std::string_view line) {
  std::string rest(trim(line));
  std::erase_if(rest, isDigit);
  return rest;
}

Separator TextScanner::separatorIn(std::string_view line) const {
  const Separator kind = separatorOf(line);
  if (kind != Separator::none || habits_.title.empty() || line.empty()) return kind;
  const bool alike = (line[0] == habits_.title[0] || isDigit(line[0])) && withoutDigits(line) == habits_.title;
  return alike ? Separator::title : Separator::none;
}

HeaderBlock TextScanner::headersAt(uint64_t at, bool expected) {
  HeaderBlock block;
  block.start = block.body = at;
  bool lineStart = true;
  for (int strays = 0; at - block.start <= limits_.headerBytes;) {
    const Line one = line(at);
    block.reachesEnd = !one.exists;
    block.closed = one.blank() && lineStart && at > block.start;
    if (block.closed || block.reachesEnd) block.body = block.closed ? one.next : at;
    if (block.closed || block.reachesEnd) break;
    if (lineStart && startsWithHeader(one.text)) {
      block.add(one.text);
      strays = 0;
    } else if (at == block.start) {
      break;
    } else if (lineStart && !isBlank(one.text[0])) {
      if (++strays > kMostStrayLines || endsHeaders(one.text, block, expected)) break;
    }
    lineStart = one.ended;
    at = one.next;
    if (strays == 0 && lineStart) block.body = at;
  }
  return block;
}

// Returns where the headers should start.
uint64_t TextScanner::passSeparators(Boundary& boundary) {
  uint64_t at = boundary.at;
  for (int count = 0; count < kMostSeparatorLines; ++count) {
    const Line one = line(at);
    const bool afterDot = boundary.kind == Separator::dot;
    const Separator kind = afterDot && isNntpReply(one.text) ? Separator::reply : separatorIn(one.text);
    if (kind == Separator::none || (count > 0 && !mayFollow(boundary.kind, kind, habits_.wire))) break;
    if (count == 0) boundary.kind = kind;
    if (kind == Separator::mmdf && count > 0) boundary.paired = true;
    if (!isFromLine(boundary.opener)) {
      boundary.opener = kind;
      if (isFromLine(kind)) boundary.fromLine = one.text;
    }
    at = isFromLine(kind) || (kind == Separator::dot && !habits_.wire) ? one.next : skipBlankLines(one.next);
  }
  return at;
}

Boundary TextScanner::boundaryAt(uint64_t at, bool expected) {
  Boundary boundary;
  boundary.at = at;
  at = passSeparators(boundary);
  boundary.next = headersAt(at, expected || boundary.kind != Separator::none);
  if (boundary.next.exists()) return boundary;
  const Line first = line(at);
  boundary.atEnd = !first.exists;
  if (first.exists && isFromLine(boundary.kind) && habits_.uses(boundary.kind) &&
      separatorOf(first.text) == Separator::none) {
    const HeaderBlock later = headersAt(first.next, false);
    boundary.junkLine = later.isNews();
    if (boundary.junkLine) boundary.next = later;
  }
  return boundary;
}

uint64_t TextScanner::skipBlankLines(uint64_t at) {
  for (int count = 0; count < kMostBlankLines; ++count) {
    const Line one = line(at);
    if (!one.ended || !trim(one.text).empty()) break;
    at = one.next;
  }
  return at;
}

std::optional<StatedEnd> TextScanner::statedEnd(const HeaderBlock& headers) {
  for (const bool inBytes : {true, false}) {
    if (!headers.closed || !(inBytes ? headers.bytes : headers.lines)) continue;
    if (auto stated = walkBody(headers, inBytes); stated && closesBody(headers, *stated)) return stated;
  }
  return std::nullopt;
}

std::optional<StatedEnd> TextScanner::walkBody(const HeaderBlock& headers, bool inBytes) {
  const uint64_t length = (inBytes ? headers.bytes : headers.lines).value_or(0);
  if (length > most()) return std::nullopt;
  StatedEnd stated;
  stated.inBytes = inBytes;
  uint64_t at = headers.body;
  const bool closed = habits_.wire || habits_.uses(Separator::mmdf);
  for (uint64_t done = inBytes || closed ? 0 : passBlocks(at, length, stated.holdsHeaders); done < length;) {
    const Line one = line(at);
    const bool closes = habits_.wire ? one.text == "." : habits_.uses(Separator::mmdf) && one.text == "\1\1\1\1";
    if (!one.exists || closes || !mayLookAt(one.next, one.next - at)) return std::nullopt;
    stated.holdsHeaders = stated.holdsHeaders || isTellingHeader(one.text);
    if (inBytes && length - done < one.next - at) {
      // A body without a final newline, which the folder has given one.
      if (length - done != one.text.size()) return std::nullopt;
      at += length - done;
      break;
    }
    done += inBytes ? one.next - at : static_cast<uint64_t>(one.ended || one.text.size() < kLongestLine);
    at = one.next;
  }
  stated.end = at;
  return stated;
}

// The quick way through most of a body: it counts fewer than `lines` line ends, in a loop that is done many bytes at a
// time. A header that isTellingHeader() knows shows by its first letter and its colon.
uint64_t TextScanner::passBlocks(uint64_t& at, uint64_t lines, bool& holdsHeaders) {
  constexpr size_t kBlock = 128;
  constexpr size_t kWanted = kBlock + 12;
  for (uint64_t done = 0;; at += kBlock) {
    const std::string_view ahead = window_.at(at - 1, kWanted);
    if (ahead.size() < kWanted) return done;
    const char* text = ahead.data();
    uint8_t ends = 0;
    uint8_t headers = 0;
    for (size_t i = 0; i < kBlock; ++i) {
      const auto is = [text, i](size_t place, char c) { return static_cast<uint8_t>(text[i + place] == c); };
      const auto startsWith = [text, i](char c) {
        return static_cast<uint8_t>(static_cast<char>(text[i + 1] | 32) == c);
      };
      ends += is(1, '\n');
      headers |= static_cast<uint8_t>(
          is(0, '\n') & ((startsWith('p') & is(5, ':')) | ((startsWith('m') | startsWith('n')) & is(11, ':'))));
    }
    if (done + ends >= lines || !mayLookAt(at + kBlock, kBlock)) return done;
    holdsHeaders = holdsHeaders || headers != 0;
    done += ends;
  }
}

bool TextScanner::closesBody(const HeaderBlock& headers, StatedEnd& stated) {
  const uint64_t start = skipBlankLines(stated.end);
  stated.boundary = boundaryAt(start, isUsualFirstHeader(line(start).text));
  const Boundary& boundary = stated.boundary;
  const HeaderBlock& next = boundary.next;
  const bool own = habits_.uses(boundary.kind);
  if (boundary.kind == Separator::none && boundary.atEnd) return true;
  if (boundary.kind == Separator::none && reachesIntoNext(headers, stated)) return false;
  if (boundary.kind == Separator::dot ? habits_.wire : boundary.kind == Separator::mmdf) return true;
  if (boundary.kind != Separator::none && own && (next.exists() || boundary.atEnd)) return true;
  if (next.isNews() || (next.isMessage() && !headers.isNews())) return true;
  // The file may have been cut within the next separator, or the next headers.
  if (boundary.kind != Separator::none) return next.exists() && next.reachesEnd;
  const Line first = line(boundary.at);
  if (own) return next.reachesEnd && isUsualFirstHeader(first.text);
  return boundary.at > stated.end && !first.ended &&
         (first.text.starts_with("From ") || std::string_view("From").starts_with(first.text));
}

// A length that is a little too great takes in the next separator, and perhaps the first of the next headers.
bool TextScanner::reachesIntoNext(const HeaderBlock& headers, const StatedEnd& stated) {
  const uint64_t span = std::min<uint64_t>(stated.end - headers.body, 4096);
  std::string_view last = window_.at(stated.end - span, span).substr(0, span);
  bool afterSeparator = false;
  HeaderBlock begun;
  while (!last.empty()) {
    std::string_view text = takeUntil(last, '\n');
    if (text.ends_with('\r')) text.remove_suffix(1);
    if (startsWithHeader(text)) {
      begun.add(text);
    } else if (text.empty() || !isBlank(text[0])) {
      begun = {};
    }
    if (text.empty()) continue;
    const Separator kind = separatorIn(text);
    afterSeparator = kind == Separator::mail || kind == Separator::number || kind == Separator::reader ||
                     (kind != Separator::none && habits_.uses(kind)) ||
                     (afterSeparator && begun.names == 0 && startsWithHeader(text));
  }
  const bool sameBlock = begun.names != 0 && !stated.boundary.next.has(begun.names);
  return stated.boundary.at == stated.end ? afterSeparator || sameBlock : afterSeparator && begun.names == 0;
}

std::optional<uint64_t> TextScanner::closingDot(const HeaderBlock& headers) {
  for (uint64_t at = headers.body;;) {
    const Line one = line(at);
    if (!one.exists || !mayLookAt(one.next, one.next - at)) return std::nullopt;
    if (one.text == ".") {
      const Boundary after = boundaryAt(skipBlankLines(one.next), true);
      const bool adjoins = after.at == one.next && after.next.isMessage();
      return adjoins || (one.crlf && (after.atEnd || after.next.isMessage())) ? std::optional(at) : std::nullopt;
    }
    if (one.text.starts_with('.') && !one.text.starts_with("..")) return std::nullopt;
    at = one.next;
  }
}

bool TextScanner::ownSeparatorFollows(uint64_t from) {
  for (;;) {
    const Line one = line(from);
    if (!one.exists || !mayLookAt(one.next, one.next - from)) return false;
    if (const Separator kind = separatorIn(one.text); kind != Separator::none) {
      const HeaderBlock next = boundaryAt(from, true).next;
      if (next.isNews()) return habits_.uses(kind);
      from = std::max(one.next, next.body);
    } else {
      from = one.next;
    }
  }
}

// Each article may claim to be very long. The total is held in proportion to the input, so that a file of nothing but
// wrong lengths costs linear time. Real files stay far below it.
bool TextScanner::mayLookAt(uint64_t offset, uint64_t bytes) {
  const uint64_t released = window_.released();
  if (offset - released > most() || lookedAhead_ > (16 * most()) + (16 * released)) return false;
  lookedAhead_ += bytes;
  return true;
}

uint64_t TextScanner::lineNumberAt(uint64_t offset) {
  uint64_t number = line_;
  for (uint64_t at = window_.released(); at < offset;) {
    const std::string_view text = window_.at(at, std::min<uint64_t>(offset - at, kLongestLine))
                                      .substr(0, std::min<uint64_t>(offset - at, kLongestLine));
    if (text.empty()) break;
    uint16_t ends = 0;  // narrow, so that the loop is done many bytes at a time
    for (const char c : text) ends = static_cast<uint16_t>(ends + (c == '\n' ? 1 : 0));
    number += ends;
    at += text.size();
  }
  return number;
}

void TextScanner::advance(uint64_t offset) {
  if (offset <= window_.released()) return;
  line_ = lineNumberAt(offset);
  window_.release(offset);
}

}  // namespace tidings
