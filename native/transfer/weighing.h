// Decides whether headers met within a body begin the next article, or are a quotation.
// docs/import-formats.md gives the same rules in words.
#pragma once

#include "transfer/text_scanner.h"

namespace tidings {

// What is known from outside the file.
struct SplitHints {
  bool spoolFile = false;  // it is named by a number, and so should hold one article
  bool groupGiven = false;
};

struct Evidence {
  const HeaderBlock& current;
  const Boundary& boundary;
  const FileHabits& habits;
  const SplitHints& hints;
  bool afterBlankLine = false;
  bool introduced = false;           // the text before it ends with a word and a colon
  bool bodyEmpty = false;            // so far
  bool withinStated = false;         // the current article's length is borne out, and reaches past this place
  bool wholeFile = false;            // and by that length it is the only article
  std::optional<int64_t> linesLeft;  // by the current article's Lines; negative if that is already passed
  // These two read ahead.
  std::function<bool()> nextLengthHolds;
  std::function<bool()> ownSeparatorFollows;
};

struct SplitDecision {
  bool split = false;
  std::string_view doubt;  // why it could be otherwise; empty if it is sure
  // The doubt falls away if the file's own separators turn out to enclose the article.
  bool unlessEnclosed = false;
};

SplitDecision weigh(const Evidence& evidence);

}  // namespace tidings
