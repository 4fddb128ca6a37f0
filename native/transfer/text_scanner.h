// Reads ahead in a file of articles, and finds the evidence that the splitter weighs. It decides nothing.
// What it finds depends only on the bytes, never on how they were cut into reads.
#pragma once

#include <bitset>
#include <string>

#include "article/limits.h"
#include "batch/window.h"
#include "transfer/header_block.h"
#include "transfer/separators.h"

namespace tidings {

// What a file has shown of itself so far.
struct FileHabits {
  enum class Gap : uint8_t { unknown, blankLine, nothing };

  [[nodiscard]] bool uses(Separator kind) const { return separators[static_cast<size_t>(kind)]; }
  void add(Separator kind) { separators.set(static_cast<size_t>(kind)); }

  std::bitset<16> separators;  // `none` is among them if an article has begun without one
  std::string title;           // the line that is Separator::title, without its digits
  uint64_t articles = 0;       // before the present one
  uint64_t newsArticles = 0;   // those of them that are no letters
  uint64_t sameHop = 0;        // those that were saved at the same site as the one after them
  size_t usualHop = 0;         // the latest such site
  Gap gap = Gap::unknown;      // between an article and the next separator
  bool wire = false;           // the present article ends with a dot
  bool leavesFromLines = false;
};

// A place where one article may end and the next begin.
struct Boundary {
  uint64_t at = 0;
  Separator kind = Separator::none;    // of its first line
  Separator opener = Separator::none;  // of the line that belongs to the next article
  std::string fromLine;
  bool paired = false;    // MMDF's line twice: one to close and one to open
  bool junkLine = false;  // a line between the separator and the headers is neither
  bool atEnd = false;     // nothing follows the separator
  HeaderBlock next;
};

// Where Lines or Content-Length puts the end of a body, when a boundary is really there.
struct StatedEnd {
  uint64_t end = 0;
  bool inBytes = false;
  bool holdsHeaders = false;  // the body may quote an article
  Boundary boundary;
};

class TextScanner {
 public:
  struct Line {
    std::string_view text;  // without its end; good until the next call
    uint64_t next = 0;
    bool exists = false;
    bool ended = false;  // false for the last line if it has no end, and for each piece of a very long one
    bool crlf = false;

    [[nodiscard]] bool blank() const { return ended && text.empty(); }
  };

  TextScanner(Window& window, const Limits& limits, const FileHabits& habits, uint64_t firstLine)
      : window_(window), limits_(limits), habits_(habits), line_(firstLine) {}

  Line line(uint64_t at);
  [[nodiscard]] Separator separatorIn(std::string_view line) const;
  // With `expected`, a line that is no header is forgiven even among the first headers.
  HeaderBlock headersAt(uint64_t at, bool expected);
  Boundary boundaryAt(uint64_t at, bool expected);
  std::optional<StatedEnd> statedEnd(const HeaderBlock& headers);
  // The first lone dot after the headers, if all before it could be NNTP's and an article or the end follows.
  std::optional<uint64_t> closingDot(const HeaderBlock& headers);
  // Whether the next separator that has news headers after it is one that the file uses already.
  bool ownSeparatorFollows(uint64_t from);
  uint64_t skipBlankLines(uint64_t at);

  // Lets go of all before `offset`.
  void advance(uint64_t offset);
  uint64_t lineNumberAt(uint64_t offset);
  // The most bytes that are held of one article. Its CRLFs may halve that.
  [[nodiscard]] uint64_t most() const { return 2 * limits_.articleBytes; }

 private:
  static constexpr size_t kLongestLine = size_t{32} << 10;

  std::optional<StatedEnd> walkBody(const HeaderBlock& headers, bool inBytes);
  uint64_t passBlocks(uint64_t& at, uint64_t lines, bool& holdsHeaders);
  bool closesBody(const HeaderBlock& headers, StatedEnd& stated);
  bool reachesIntoNext(const HeaderBlock& headers, const StatedEnd& stated);
  uint64_t passSeparators(Boundary& boundary);
  bool mayLookAt(uint64_t offset, uint64_t bytes);

  Window& window_;
  const Limits& limits_;
  const FileHabits& habits_;
  uint64_t line_;  // at the window's released point
  uint64_t lookedAhead_ = 0;
};

// A separator that names its article differs from the next only in its digits.
std::string withoutDigits(std::string_view line);

inline TextScanner::Line TextScanner::line(uint64_t at) {
  for (size_t want = 1;; want = want == 1 ? 1024 : kLongestLine) {
    const std::string_view ahead = window_.at(at, want).substr(0, kLongestLine);
    if (const size_t end = ahead.find('\n'); end != std::string_view::npos) {
      const bool crlf = end > 0 && ahead[end - 1] == '\r';
      return {ahead.substr(0, end - (crlf ? 1 : 0)), at + end + 1, true, true, crlf};
    }
    // A final Ctrl-Z is no text.
    if (ahead.size() < want || ahead.size() == kLongestLine)
      return {ahead, at + ahead.size(), !ahead.empty() && ahead != "\x1A", false, false};
  }
}

}  // namespace tidings
