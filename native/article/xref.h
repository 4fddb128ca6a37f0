// An article keeps the name that the site had when it was filed. Newsreaders ignore an Xref that names another site
// than the one they are reading, so they are shown today's name.
#pragma once

#include <string>

namespace tidings {

// Whether the value of an Xref header starts with that name. An empty name fits any.
inline bool xrefNames(std::string_view value, std::string_view site) {
  return site.empty() || (value.size() > site.size() && value[site.size()] == ' ' && value.starts_with(site));
}

// The value of Xref starts at `at`.
inline void renameXrefAt(std::string& text, size_t at, std::string_view site) {
  if (!xrefNames(std::string_view(text).substr(at), site)) text.replace(at, text.find_first_of(" \n", at) - at, site);
}

// Of a stored article, or of its start. Its first header is always Xref.
inline void renameXref(std::string& article, std::string_view site) {
  constexpr std::string_view kStart = "Xref: ";
  if (article.starts_with(kStart)) renameXrefAt(article, kStart.size(), site);
}

}  // namespace tidings
