// Policy files as people save them: lines, and diagnostics that point into them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "article/ascii.h"

namespace tidings {

struct Diagnostic {
  size_t line = 0;  // from 1
  size_t column = 0;
  std::string message;
};

// An entry as it was typed, so that a form can show it and replace just its lines.
struct Typed {
  size_t line = 0;
  size_t lastLine = 0;
  std::vector<std::string> fields;
};

// Each place is a view into the file's text; line and column are worked out from it.
class Diagnostics {
 public:
  explicit Diagnostics(std::string_view text) : text_(text) {}

  void error(std::string_view place, std::string message) { add(errors, place, std::move(message)); }
  void warn(std::string_view place, std::string message) { add(warnings, place, std::move(message)); }

  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;

 private:
  void add(std::vector<Diagnostic>& list, std::string_view place, std::string message);

  std::string_view text_;
  std::vector<size_t> lineStarts_;
};

// Reports UTF-16 or compressed input, which would otherwise draw an error on every line.
bool checkIsText(std::string_view text, Diagnostics& diagnostics);

// Yields each line, trimmed. Lines end in LF, CRLF or CR; a byte-order mark and a final Ctrl-Z are dropped.
class Lines {
 public:
  explicit Lines(std::string_view text);
  bool next(std::string_view& line);
  // The last line with its blanks and its line end.
  [[nodiscard]] std::string_view untrimmed() const { return untrimmed_; }

 private:
  std::string_view rest_;
  std::string_view untrimmed_;
};

inline bool isCommentOrBlank(std::string_view line) { return line.empty() || line.front() == '#'; }

}  // namespace tidings
