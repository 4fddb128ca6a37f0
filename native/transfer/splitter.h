// Splits a text file into its articles, however they were joined: mbox of any kind, MMDF, NNTP's wire format, a
// newsreader's saves, Apple Mail, or nothing at all. It holds one article and a bounded look ahead.
#pragma once

#include <string>

#include "transfer/weighing.h"

namespace tidings {

struct FoundArticle {
  std::string text;      // with LF line ends, and without what the file's format added
  std::string fromLine;  // the mbox separator before it, if any
  uint64_t line = 0;
  bool alone = false;     // the file is this article, and no folder of them
  bool unquoted = false;  // a > was taken off its From lines
};

struct Remark {
  uint64_t line = 0;
  std::string id;  // of the article that it is about, if readable
  std::string words;
};

class SplitSink {
 public:
  virtual ~SplitSink() = default;
  virtual void found(FoundArticle article) = 0;
  virtual void tooBig(const Remark& place) = 0;
  // `cut` if it is an article whose end is missing.
  virtual void damaged(const Remark& remark, bool cut) = 0;
  // A choice that the evidence did not settle.
  virtual void unsure(const Remark& remark) = 0;
};

// Reads from the window's released point, which is on `firstLine`. Returns false if it found no article's start.
bool splitArticles(Window& window, uint64_t firstLine, const Limits& limits, const SplitHints& hints, SplitSink& sink);

// A quick test that most files of a spool pass, and that no file passes which splitArticles would split or doubt.
bool isPlainlyOneArticle(std::string_view text);

}  // namespace tidings
