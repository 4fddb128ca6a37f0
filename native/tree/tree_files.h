// The files of a spool tree: articles under their numbers, active, and the mark that says how far the tree is durable.
#pragma once

#include <functional>
#include <optional>

#include "article/lists.h"
#include "expire/group_folders.h"
#include "system/file_system.h"

namespace tidings {

struct TreeMark {
  uint64_t epoch = 0;     // of the store that the tree belongs to
  uint64_t sequence = 1;  // every article before this is in the tree
  uint64_t linksGone = 0;
  bool operator==(const TreeMark&) const = default;
};

class TreeFiles {
 public:
  // Throws BadRequest unless the folder is empty or is this store's tree.
  TreeFiles(FileSystem& disk, const std::string& path, uint64_t epoch);

  // One file, with a hard link for each further group. Replaces whatever a crash left under those names.
  void add(std::span<const NamedLink> links, std::string_view article);
  // Gives `choose` the numbers that the group has files for, and removes those that it returns.
  void prune(std::string_view group, const std::function<std::vector<uint64_t>(std::vector<uint64_t>)>& choose);
  void writeActive(std::string_view text) { replace("active", text, false); }

  [[nodiscard]] const TreeMark& mark() const { return mark_; }
  // Syncs the tree first.
  void saveMark(const TreeMark& mark);
  // Syncs the tree, and removes the mark, so that it belongs to no store.
  void abandon();
  Volume volume() { return folders_.root().volume(); }

 private:
  void replace(const std::string& name, std::string_view text, bool afterSync);

  GroupFolders folders_;
  TreeMark mark_;
};

}  // namespace tidings
