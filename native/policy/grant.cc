#include "policy/grant.h"

#include <algorithm>

#include "article/headers.h"
#include "article/lists.h"

namespace tidings {
namespace {

std::string_view groupOfLink(std::string_view link) { return link.substr(0, link.rfind(':')); }

}  // namespace

bool isCatchAllGroup(std::string_view group) {
  return group == "junk" || group == "control" || group.starts_with("control.");
}

bool Grant::judgesEachArticleIn(std::string_view group) const { return limited() && isCatchAllGroup(group); }

bool Grant::shows(std::string_view article) const {
  if (!limited()) return true;
  std::string_view links = findHeader(article, "Xref");
  takeWord(links);
  for (std::string_view link; !(link = takeWord(links)).empty();) {
    if (!allows(groupOfLink(link))) continue;
    if (!isCatchAllGroup(groupOfLink(link))) return true;
    std::vector<std::string_view> named;
    splitNewsgroups(findHeader(article, "Newsgroups"), named);
    if (std::ranges::any_of(named, [this](std::string_view group) { return allows(group); })) return true;
  }
  return false;
}

std::string Grant::ownXref(std::string_view value) const {
  std::string kept(takeWord(value));
  for (std::string_view link; !(link = takeWord(value)).empty();) {
    if (allows(groupOfLink(link))) kept.append(" ").append(link);
  }
  return kept;
}

void Grant::hideLinks(std::string& article) const {
  const std::string_view value = limited() ? findHeader(article, "Xref") : "";
  if (!value.empty()) article.replace(static_cast<size_t>(value.data() - article.data()), value.size(), ownXref(value));
}

}  // namespace tidings
