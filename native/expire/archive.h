// Copies articles into the archive before their links go. A copy is written under a hidden name, synced and then
// renamed, so the archive never shows part of an article, and it never replaces a different one.
#pragma once

#include <optional>
#include <span>

#include "expire/group_folders.h"
#include "policy/explist.h"
#include "store/store.h"

namespace tidings {

struct Copy {
  uint64_t sequence = 0;
  Link link{};
  std::string_view group;
  const ExplistLine* line = nullptr;
  bool made = false;
};

class Archive {
 public:
  // The first few different failures are added to `errors`.
  Archive(FileSystem& disk, Store& store, std::string root, std::vector<std::string>& errors)
      : disk_(disk), store_(store), root_(std::move(root)), errors_(errors) {}

  // `copies` are in order of sequence number. Sets `made` on those that are durable.
  void make(std::span<Copy> copies);

  // Whether copies take room from the store's own volume. It makes no folder.
  [[nodiscard]] bool sharesDisk() const;

 private:
  struct Staged {
    Copy* copy;
    std::shared_ptr<Folder> folder;
    std::string name;
  };

  Staged stage(Copy& copy, std::string_view article);
  static void publish(const Staged& staged);
  bool attempt(const std::function<void()>& work);

  FileSystem& disk_;
  Store& store_;
  const std::string root_;
  std::vector<std::string>& errors_;
  std::unique_ptr<GroupFolders> folders_;
};

}  // namespace tidings
