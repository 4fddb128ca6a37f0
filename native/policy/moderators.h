// The moderators file: `wildmat:address` on each line, as in INN and RFC 6048 section 2.4.
#pragma once

#include "policy/glob.h"
#include "policy/private_hierarchies.h"
#include "policy/text.h"

namespace tidings {

// In place of an address: the posts wait on this site.
constexpr std::string_view kLocalModerators = "local";

class Moderators {
 public:
  // A line with an error is left out. A line with a mail address fits a private group only if it names its hierarchy.
  Moderators(std::string_view text, PrivateHierarchies closed, Diagnostics& diagnostics);
  Moderators(std::string_view text, PrivateHierarchies closed);

  struct Moderator {
    size_t line = 0;      // 0 if none fits
    std::string address;  // empty if none fits, or if the group's name cannot be part of an address
  };
  [[nodiscard]] Moderator of(std::string_view group) const;

  // The lines of LIST MODERATORS, for a reader who can see these moderated groups. With `onlyThose`, patterns that fit
  // none of them are left out, since they may name what the reader is not to know of.
  [[nodiscard]] std::vector<std::string> listing(const std::vector<std::string>& groups, bool onlyThose) const;

  [[nodiscard]] std::vector<Typed> typed() const;

 private:
  struct Entry {
    size_t line;
    std::vector<std::string> patterns;
    std::string address;
    Wildmat wildmat;
  };

  void read(std::string_view text, Diagnostics& diagnostics);
  [[nodiscard]] bool fits(const Entry& entry, std::string_view group) const;

  PrivateHierarchies closed_;
  std::vector<Entry> entries_;
};

}  // namespace tidings
