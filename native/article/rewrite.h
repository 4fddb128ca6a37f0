// The only changes that filing makes: a new Xref first, no old Xref, and this site in front of Path.
#pragma once

#include <span>
#include <string_view>

#include "article/headers.h"
#include "system/bytes.h"

namespace tidings {

struct Rewrite {
  std::string_view article;
  std::span<const Edit> edits;
  std::string_view xrefLine;    // with its line end
  std::string_view pathPrefix;  // "site!"

  [[nodiscard]] size_t size() const {
    size_t total = xrefLine.size() + article.size();
    for (const Edit& edit : edits) total = edit.dropped > 0 ? total - edit.dropped : total + pathPrefix.size();
    return total;
  }

  // Writes size() bytes.
  void copyTo(char* out) const {
    out = put(out, xrefLine);
    size_t from = 0;
    for (const Edit& edit : edits) {
      out = put(out, article.substr(from, edit.offset - from));
      if (edit.dropped == 0) out = put(out, pathPrefix);
      from = size_t{edit.offset} + edit.dropped;
    }
    put(out, article.substr(from));
  }
};

}  // namespace tidings
