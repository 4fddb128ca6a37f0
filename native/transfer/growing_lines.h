// The lines of a file that another program may still be adding to.
#pragma once

#include <optional>

#include "system/foreign_files.h"

namespace tidings {

class GrowingLines {
 public:
  explicit GrowingLines(const std::string& path) : file_(path) {}

  // Good until the next call. Nothing if no whole line is left, as yet. A very long line comes in pieces.
  std::optional<std::string_view> next() {
    size_t end = buffer_.find('\n', start_);
    while (end == std::string::npos && buffer_.size() - start_ < kPieceBytes) {
      if (!readMore()) return std::nullopt;
      end = buffer_.find('\n');
    }
    const std::string_view line = std::string_view(buffer_).substr(start_, end - std::min(start_, end));
    const size_t taken = line.size() + (end == std::string::npos ? 0 : 1);
    start_ += taken;
    offset_ += taken;
    return line;
  }

  // What follows the last line end, once next() has given nothing.
  [[nodiscard]] std::string_view rest() const { return std::string_view(buffer_).substr(start_); }
  // Of the next line.
  [[nodiscard]] uint64_t offset() const { return offset_; }
  // When it was opened.
  [[nodiscard]] uint64_t size() const { return file_.size; }

 private:
  static constexpr size_t kPieceBytes = size_t{64} << 10;

  bool readMore() {
    buffer_.erase(0, start_);
    start_ = 0;
    const size_t count = file_.read(piece_);
    buffer_.append(piece_.data(), count);
    return count > 0;
  }

  ForeignFile file_;
  std::vector<char> piece_ = std::vector<char>(kPieceBytes);
  std::string buffer_;
  size_t start_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace tidings
