// Every file beneath a folder, each once, with all its names. They come in the order of their inodes, which on most
// disks is the order in which they were written, and the quickest to read them in.
#pragma once

#include "transfer/import.h"

namespace tidings {

class FileList {
 public:
  // Counts every name in the report, and skips those that are not files.
  FileList(const std::string& root, ImportReport& report);

  [[nodiscard]] size_t size() const { return starts_.size() - 1; }
  // Whole paths. The first is the file itself, and never a symbolic link.
  [[nodiscard]] std::vector<std::string> namesOf(size_t file) const;
  [[nodiscard]] uint64_t hash() const;

 private:
  struct Name {
    uint64_t device;
    uint64_t inode;
    uint64_t text;  // its place in texts_
    uint32_t folder;
    bool symbolic;
  };

  void walk(ImportReport& report);
  [[nodiscard]] std::string pathOf(const Name& name) const { return folders_[name.folder] + "/" + &texts_[name.text]; }

  std::vector<std::string> folders_;
  std::string texts_;
  std::vector<Name> names_;
  std::vector<size_t> starts_;  // of each file's names, and then the end
};

}  // namespace tidings
