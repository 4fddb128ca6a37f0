// A stored article as the filters saw it: without this site's Xref, and without its entry in Path.
#pragma once

#include "site/stored_routing.h"

namespace tidings {

// Reused from one article to the next.
struct ReceivedArticle {
  void read(const ArticleRecord& record) {
    std::string_view stored = record.article;
    if (stored.starts_with("Xref: ")) takeUntil(stored, '\n');
    bytes = stored;
    const std::string_view path = findHeader(stored, "Path");
    if ((record.head.flags & ArticleHead::kImported) == 0 && !path.empty())
      bytes.erase(static_cast<size_t>(path.data() - stored.data()), path.find('!') + 1);
    headers.parse(bytes, kUnlimited);
  }

  std::string bytes;
  Headers headers;
};

}  // namespace tidings
