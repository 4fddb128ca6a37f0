// One article's way through the store: judge it, find its groups, number it, route it and append it.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "intake/cancels.h"

namespace tidings {

// Serves one source. Every call is made under the store's lock.
class Filer {
 public:
  Filer(Relay& relay, const Origin& origin);

  enum class Need : uint8_t {
    nothing,
    room,    // it would take the log's count of appended bytes past the limit
    target,  // the locks of the article at awaited() must be read
  };

  // This alone is called without the lock, before take().
  void inspect(Candidate& candidate) const;
  // Leaves the verdict and its detail in the candidate, unless it needs something first.
  Need take(Store::Access& catalog, Candidate& candidate, int64_t nowMs, int64_t limit);
  [[nodiscard]] uint64_t awaited() const { return awaited_; }

  // Of the article last accepted.
  [[nodiscard]] std::span<const Link> links() const { return links_; }
  [[nodiscard]] ConstBits sites() const { return sites_; }
  [[nodiscard]] int64_t arrivalMs() const { return arrivalMs_; }
  // In a dry run, the groups that it would also have been filed in, had they been made.
  [[nodiscard]] std::span<const std::string_view> unmade() const { return listing_.toCreate; }

 private:
  // What the Newsgroups header comes to.
  struct Listing {
    std::vector<uint32_t> homes;             // the groups to file in
    std::vector<std::string_view> toCreate;  // and those that must be made first
    std::string_view moderated;              // one of the listed groups that is
    bool junkable = false;                   // it goes to junk if it has no home
    bool junked = false;
  };

  bool isNew(Store::Access& catalog, Candidate& candidate, int64_t nowMs);
  void findOldHomes(Store::Access& catalog, const Candidate& candidate);
  bool isTimely(const Catalog& catalog, Candidate& candidate, int64_t now) const;
  void listGroups(const Groups& groups, const Candidate& candidate);
  void listGroup(const Groups& groups, std::string_view name, bool mayCreate);
  bool isApproved(Candidate& candidate) const;
  bool isWanted(Candidate& candidate) const;
  bool passesFilters(Candidate& candidate, int64_t nowMs);
  void judge(Store::Access& catalog, Candidate& candidate, int64_t nowMs);
  bool findHomes(Store::Access& catalog, Candidate& candidate);
  void createGroups(Store::Access& catalog);
  void addHome(const Groups& groups, std::optional<uint32_t> id);
  void number(const Groups& groups, const Candidate& candidate);
  void append(Store::Access& catalog, const Candidate& candidate, const Rewrite& rewrite);

  Relay& relay_;
  const Origin& origin_;
  const Conduct conduct_;
  const std::string pathPrefix_;
  const bool importing_;
  const ImportMode mode_;
  std::unordered_set<uint64_t> pretended_;  // halves of the hashes that a dry run would have accepted
  Canceller canceller_;
  uint64_t awaited_ = 0;
  Extras extras_;
  std::string extraBytes_;
  int64_t arrivalMs_ = 0;
  Listing listing_;
  std::vector<Link> links_;
  ConstBits sites_;
  std::string xref_;
};

}  // namespace tidings
