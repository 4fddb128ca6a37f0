// The groups that one right covers, such as a caller's right to read, and what that lets them see of an article.
#pragma once

#include <optional>

#include "policy/private_hierarchies.h"

namespace tidings {

class Grant {
 public:
  // Every group, the private ones too.
  Grant() = default;
  Grant(Patterns patterns, PrivateHierarchies closed) : patterns_(std::move(patterns)), closed_(std::move(closed)) {}

  [[nodiscard]] bool limited() const { return patterns_.has_value(); }
  [[nodiscard]] bool allows(std::string_view group) const {
    return !patterns_ || closed_.gives(*patterns_, {&group, 1});
  }

  // junk and the control groups hold articles of every hierarchy, so there each article is judged by the groups it
  // names.
  [[nodiscard]] bool judgesEachArticleIn(std::string_view group) const;
  // Of a stored article, or of its headers.
  [[nodiscard]] bool shows(std::string_view article) const;

  // The value of an Xref header, less the groups that are not allowed.
  [[nodiscard]] std::string ownXref(std::string_view value) const;
  // A stored article, or its start, with that Xref.
  void hideLinks(std::string& article) const;

 private:
  std::optional<Patterns> patterns_;
  PrivateHierarchies closed_;
};

inline const Grant kEveryGroup;

// Whether articles are filed there whatever groups they name.
bool isCatchAllGroup(std::string_view group);

}  // namespace tidings
