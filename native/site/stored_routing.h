// What routing saw of an article, read back from its record.
#pragma once

#include "article/headers.h"
#include "log/records.h"
#include "policy/router.h"

namespace tidings {

// For what was once accepted: the limits may have been lowered since.
constexpr Limits kUnlimited{.headerBytes = SIZE_MAX, .groupsPerArticle = SIZE_MAX, .sites = SIZE_MAX};

// Views into the record.
struct StoredRouting {
  explicit StoredRouting(const ArticleRecord& record) : groupStates(Extras::decode(record.extras).groupStates) {
    headers.parse(record.article, kUnlimited);
    std::string_view path = headers[Field::path];
    if ((record.head.flags & ArticleHead::kImported) == 0) siteName = takeUntil(path, '!');
    if ((record.head.flags & ArticleHead::kAliased) != 0) takeUntil(path, '!');
    routing = {path,
               headers[Field::distribution],
               record.peer,
               (record.head.flags & ArticleHead::kModerated) != 0,
               record.head.size,
               headers.groups().size(),
               record.article,
               groupStates};
    if ((record.head.flags & (ArticleHead::kControl | ArticleHead::kJunked)) == 0) return;
    std::string_view xref = headers[Field::xref];
    takeWord(xref);
    std::string_view link = takeWord(xref);
    routing.catchAll = takeUntil(link, ':');
  }

  StoredRouting(const StoredRouting&) = delete;
  StoredRouting& operator=(const StoredRouting&) = delete;
  ~StoredRouting() = default;

  std::string groupStates;
  Headers headers;
  std::string_view siteName;  // ours, at the time
  Routing routing;
};

}  // namespace tidings
