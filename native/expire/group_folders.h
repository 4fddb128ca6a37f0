// A tree with a folder for each word of a group's name, as in comp/lang/c. Folders are made on demand and kept open.
//
// A word is escaped if it could leave the tree or be taken for another. Where a folder and an article want one name,
// as with the group fido.pvt.4500 and article 4500 of fido.pvt, the folder has it and the article is "4500~".
#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "system/folder.h"

namespace tidings {

// The way down to a group's folder.
std::vector<std::string> pathOfGroup(std::string_view name);

class GroupFolders {
 public:
  explicit GroupFolders(std::unique_ptr<Folder> root);

  [[nodiscard]] Folder& root() const { return *root_; }
  std::shared_ptr<Folder> make(std::span<const std::string> path) { return descend(path, true); }
  // Null if it is not there.
  std::shared_ptr<Folder> find(std::span<const std::string> path) { return descend(path, false); }
  // Makes everything in the tree durable, on each volume that it has reached.
  void sync();

 private:
  std::shared_ptr<Folder> descend(std::span<const std::string> path, bool making);

  std::shared_ptr<Folder> root_;
  std::unordered_map<std::string, std::shared_ptr<Folder>> open_;
  std::map<uint64_t, std::shared_ptr<Folder>> volumes_;
};

}  // namespace tidings
