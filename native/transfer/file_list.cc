#include "transfer/file_list.h"

#include <algorithm>

#include "system/foreign_files.h"

namespace tidings {

FileList::FileList(const std::string& root, ImportReport& report) {
  const ForeignEntry top = describeForeign(root);
  if (top.kind == ForeignEntry::Kind::folder) {
    folders_.push_back(root);
    walk(report);
  } else {
    ++report.files;
    folders_.push_back(root.substr(0, root.rfind('/')));
    texts_ = top.name;
    if (top.kind == ForeignEntry::Kind::file) names_.push_back({top.device, top.inode, 0, 0, false});
    if (names_.empty()) report.skipFile(root, "it is not a plain file");
  }
  std::ranges::sort(names_, {},
                    [](const Name& name) { return std::tie(name.device, name.inode, name.symbolic, name.text); });
  size_t kept = 0;
  for (const Name& name : names_) {
    const bool further = kept > 0 && names_[kept - 1].inode == name.inode && names_[kept - 1].device == name.device;
    if (!further && name.symbolic) {
      report.skipFile(pathOf(name), "it is a symbolic link that leads to no file in this folder, and is not followed");
      continue;
    }
    report.links += further ? 1 : 0;
    if (!further) starts_.push_back(kept);
    names_[kept++] = name;
  }
  names_.resize(kept);
  starts_.push_back(kept);
}

void FileList::walk(ImportReport& report) {
  using Kind = ForeignEntry::Kind;
  for (uint32_t folder = 0; folder < folders_.size(); ++folder) {
    std::vector<ForeignEntry> entries;
    try {
      entries = listForeign(folders_[folder]);
    } catch (const TryLater& error) {
      ++report.files;
      report.skipUnreadable(folders_[folder], error.what());
    }
    for (const ForeignEntry& entry : entries) {
      report.files += entry.kind == Kind::folder ? 0 : 1;
      if (entry.kind == Kind::folder) {
        folders_.push_back(folders_[folder] + "/" + entry.name);
      } else if (entry.kind == Kind::other) {
        report.skipFile(folders_[folder] + "/" + entry.name, "it is not a plain file");
      } else {
        names_.push_back({entry.device, entry.inode, texts_.size(), folder, entry.kind == Kind::symbolicLink});
        texts_.append(entry.name).push_back('\0');
      }
    }
  }
}

std::vector<std::string> FileList::namesOf(size_t file) const {
  std::vector<std::string> paths;
  for (size_t i = starts_[file]; i < starts_[file + 1]; ++i) paths.push_back(pathOf(names_[i]));
  return paths;
}

uint64_t FileList::hash() const {
  Hash128 hash = siphash({}, texts_);
  for (const Name& name : names_) hash.low = (hash.low ^ name.inode) * 0x9E3779B97F4A7C15;
  return hash.low >> 12;  // so that it fits a double
}

}  // namespace tidings
