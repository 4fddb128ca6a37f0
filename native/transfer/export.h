// Hands the site's articles out in forms that other software reads. An Xref lists only the links that remain.
#pragma once

#include "site/site.h"

namespace tidings {

struct Selection {
  std::string groups;   // patterns
  int64_t sinceMs = 0;  // of the article's own date
  int64_t untilMs = INT64_MAX;
};

class Exporter {
 public:
  enum class Form : uint8_t { batch, mbox, history };

  // Articles that come later are left out. Throws BadRequest for a bad pattern.
  Exporter(Relay& relay, const Selection& selection);

  // About half a megabyte; empty at the end.
  std::string nextPiece(Form form);
  // Into an empty folder, with an active file, and synced. Returns the number of articles.
  uint64_t writeTree(const std::string& folder);

 private:
  struct Exported {
    const ArticleRecord* record;
    std::string text;
    std::vector<TreeLink> links;  // in the chosen groups
  };

  void chooseFromNextPage();
  std::vector<Exported> nextArticles();
  [[nodiscard]] bool chosen(const Link& link) const { return !link.gone() && chosen_[link.group()]; }

  Relay& relay_;
  Selection selection_;
  uint64_t end_;
  std::vector<bool> chosen_;  // by group
  uint64_t next_ = 0;
  std::vector<uint64_t> sequences_;
  std::span<const uint64_t> unread_;
  ArticleReader reader_;
};

}  // namespace tidings
