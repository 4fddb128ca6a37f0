// NNTP's lines and dot-stuffed blocks (RFC 3977 section 3.1), to and from bytes with LF line ends.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "system/bytes.h"

namespace tidings {

// Four times what RFC 3977 allows a command, since passwords may be long.
constexpr size_t kLongestLine = 2048;

// Appends `text` with CRLF line ends and stuffed dots. A last line without an end gets one.
void appendStuffed(std::string& out, std::string_view text);

// The same, with the line that ends a block.
inline void appendBlock(std::string& out, std::string_view text) {
  appendStuffed(out, text);
  out += ".\r\n";
}

// What has come in and has not been taken yet. The outcome never depends on how the bytes were cut into reads.
class Inbox {
 public:
  struct Block {
    std::string_view bytes;  // empty if it passed the limit
    uint64_t size = 0;
  };

  // Where to read into. Views given out before are no longer good.
  std::span<char> room();
  void added(size_t count);
  [[nodiscard]] bool empty() const { return read_ == end_; }
  // Gives its memory back if it is empty.
  void shrink();

  [[nodiscard]] bool atLongLine() const;
  // The next line without its end, if it is all here. Throws BadRequest if it is too long.
  [[nodiscard]] std::optional<std::string_view> peekLine() const;
  // Takes that line.
  void dropLine();
  // Takes what is here of the next line, however long, and its end if that is here too.
  std::string_view takeLinePart();
  // Until the next line is dropped, a bare LF ends a line of a block too.
  void allowBareEnds() { bareEnds_ = true; }
  // Decodes, in place, as much of a block as is here, and returns it once it has ended. Views of earlier blocks
  // stay good, but not those of lines.
  std::optional<Block> takeBlock(size_t limit);

 private:
  bool atLastLine();
  bool decodeLine();
  void decodeShortLines();

  Buffer buffer_;
  size_t start_ = 0;  // [start_, written_) is the decoded part of the present block
  size_t written_ = 0;
  size_t read_ = 0;  // [read_, end_) is as it came
  size_t end_ = 0;
  uint64_t dropped_ = 0;
  bool filled_ = false;
  bool atLineStart_ = true;
  bool bareEnds_ = false;  // someone is typing; otherwise only CRLF ends a line, so a body cannot smuggle commands
};

}  // namespace tidings
