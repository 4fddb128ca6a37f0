// Articles as they were kept before, and as newsreaders save them. docs/import-formats.md gives the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "article/headers.h"
#include "article/lists.h"

namespace tidings {

bool isANews(std::string_view start);

// Takes off CRLF, wire format and a line before the headers, and turns A News into headers.
// Returns false if it is no article.
bool tidyArticle(std::string& text);

// Where the old site had the article, by the names of its files and by its Xref.
std::vector<NamedLink> oldLinksOf(const Headers& headers, std::span<const std::string> paths);

}  // namespace tidings
