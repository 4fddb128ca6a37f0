// sys compiled into the group-by-site bitmap. Routing an article is an OR of its groups' rows
// and a few masks, whatever the number of patterns. Not thread-safe: it routes one article at a time.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "policy/inn_routing.h"
#include "policy/pattern_index.h"

namespace tidings {

class Router {
 public:
  // `siteIds[i]` is the feed of `sys.entries[i]`. `sys` need not outlive the call.
  Router(const Sys& sys, const std::vector<uint32_t>& siteIds);

  // Computes the row of the next group; groups are numbered from 0.
  void addGroup(std::string_view name);
  [[nodiscard]] uint32_t groupCount() const { return static_cast<uint32_t>(rows_.size() / rowWords()); }

  // One article: begin, list each of its groups, then ask.
  void begin();
  void list(uint32_t group);
  // For a group that has no row. Returns whether it matches ME.
  bool listUnknown(std::string_view name);
  [[nodiscard]] bool wanted() const { return accepts(listed_); }
  [[nodiscard]] bool wanted(uint32_t group) const { return accepts(rowOf(group)); }
  // Whether any entry looks at Routing::states.
  [[nodiscard]] bool usesStates() const { return anyAsInInn_; }
  // The feeds to queue for, by site id, without trailing zero words. Good until the next article.
  ConstBits sites(const Routing& routing);

 private:
  // An entry answers in the column of its site id, so that a row is already a set of sites.
  // ME, and second entries of a site, take the columns after those.
  struct Columns {
    Columns(const Sys& sys, const std::vector<uint32_t>& siteIds);
    size_t siteWords = 0;
    size_t me = 0;
    std::vector<size_t> ofEntry;
    std::vector<uint32_t> siteOfExtra;  // for the columns after `me`
    std::vector<const Patterns*> patterns;
    std::vector<const Patterns*> distributions;
  };
  using Mask = std::vector<uint64_t>;

  void compileEntry(const SysEntry& entry, size_t column);
  void computeRow(std::string_view group, Bits row);
  void judgeOthers(const Routing& routing, Bits columns);
  bool getsByGroupsAsInInn(const SysEntry& entry, size_t column, ArticleFacts& facts) const;
  void limitByDistribution(std::string_view distribution, Bits columns);
  [[nodiscard]] ConstBits asSites(Bits columns) const;
  void limitByPath(std::string_view path, Bits columns);
  void removeNamed(std::string_view name, Bits columns);
  std::string_view inLowerCase(std::string_view name);
  [[nodiscard]] size_t rowWords() const { return 2 * width_; }
  [[nodiscard]] ConstBits rowOf(uint32_t group) const {
    return ConstBits(rows_).subspan(group * rowWords(), rowWords());
  }
  [[nodiscard]] bool accepts(ConstBits row) const {
    return testBit(row.first(width_), columns_.me) && !testBit(row.last(width_), columns_.me);
  }

  Columns columns_;
  PatternIndex groups_;
  PatternIndex distributions_;
  PrivateHierarchies closed_;
  std::vector<std::pair<Patterns, size_t>> feedPatterns_;  // with their columns, if any hierarchy is private
  size_t width_;
  std::vector<uint64_t> rows_;
  Mask worldRow_;
  Mask moderatedOnly_;
  Mask unmoderatedOnly_;
  std::vector<std::pair<uint64_t, size_t>> hopLimits_;  // most hops, and column
  struct Cap {
    uint64_t bytes;
    uint64_t groups;
    size_t column;
  };
  std::vector<Cap> caps_;
  std::vector<std::pair<SysEntry, size_t>> others_;  // with their columns: those that masks alone cannot judge
  bool anyAsInInn_ = false;
  NameMap names_;  // of sites and their aliases, in lower case
  std::vector<Mask> named_;
  std::array<uint64_t, 32> nameLengths_{};  // by first letter: spares most Path entries a lookup

  Mask listed_;
  std::vector<uint64_t> eachListed_;  // their rows one by one, if any entry is as in INN
  Mask row_;
  Mask distributed_;
  std::string lower_;
};

}  // namespace tidings
