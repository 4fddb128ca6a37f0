// Hands the site's articles out in forms that other software reads. An Xref lists only the links that remain.
#pragma once

#include "article/lists.h"
#include "store/cursor.h"

namespace tidings {

struct Selection {
  std::string groups;   // patterns
  int64_t sinceMs = 0;  // of the article's own date
  int64_t untilMs = INT64_MAX;
  uint64_t fromSequence = 0;
};

class Exporter {
 public:
  enum class Form : uint8_t { batch, mbox, history };

  // Articles that come later are left out. Throws BadRequest for a bad pattern.
  Exporter(Store& store, const Selection& selection);

  // About half a megabyte; empty at the end.
  std::string nextPiece(Form form);
  // Into an empty folder, with an active file, and synced. Returns the number of articles.
  uint64_t writeTree(FileSystem& disk, const std::string& folder);

 private:
  struct Exported {
    const ArticleRecord* record;
    std::string text;
    std::vector<NamedLink> links;  // in the chosen groups
  };

  std::vector<Exported> nextArticles();
  [[nodiscard]] Exported describe(const ReadView& view, const ArticleRecord& record) const;

  Store& store_;
  Selection selection_;
  Cursor cursor_;
  std::vector<bool> chosen_;  // by group
};

}  // namespace tidings
