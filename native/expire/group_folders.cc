#include "expire/group_folders.h"

#include "article/ascii.h"
#include "system/errors.h"
#include "system/siphash.h"

namespace tidings {
namespace {

constexpr size_t kFoldersKeptOpen = 512;
constexpr size_t kLongestWord = 200;

std::string escaped(std::string_view word, bool top) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  if (word.empty()) return "%";
  if (top && word == "active") return "%61ctive";  // the spool tree has a file of that name
  std::string name;
  for (const char c : word) {
    if (isControl(c) || std::string_view("/\\%~").find(c) != std::string_view::npos) {
      name += {'%', kHex[static_cast<uint8_t>(c) >> 4], kHex[c & 15]};
    } else {
      name += c;
    }
  }
  if (name.size() <= kLongestWord) return name;
  const Hash128 hash = siphash({}, word);
  return name.substr(0, kLongestWord) + "%%" + std::to_string(hash.high) + "-" + std::to_string(hash.low);
}

std::unique_ptr<Folder> makeIn(Folder& parent, const std::string& name) {
  if (!parent.makeFolder(name) && parseNumber(name)) {
    std::string aside = name + "~";
    while (parent.kindOf(aside) != Folder::Kind::absent) aside += '~';
    parent.rename(name, aside);
    parent.makeFolder(name);
  }
  auto folder = parent.enter(name);
  if (!folder) throw TryLater("cannot make the folder " + quoted(name) + ": a file of that name is in the way");
  return folder;
}

}  // namespace

std::vector<std::string> pathOfGroup(std::string_view name) {
  std::vector<std::string> path;
  for (bool more = true; more;) {
    more = name.find('.') != std::string_view::npos;
    path.push_back(escaped(takeUntil(name, '.'), path.empty()));
  }
  return path;
}

GroupFolders::GroupFolders(std::unique_ptr<Folder> root) : root_(std::move(root)) {
  volumes_.emplace(root_->volume().id, root_);
}

std::shared_ptr<Folder> GroupFolders::descend(std::span<const std::string> path, bool making) {
  std::string key;
  for (const std::string& word : path) key.append(word).push_back('/');
  if (const auto known = open_.find(key); known != open_.end()) return known->second;
  std::shared_ptr<Folder> folder = root_;
  for (const std::string& word : path) {
    std::unique_ptr<Folder> inner = folder->enter(word);
    if (!inner && !making) return nullptr;
    folder = inner ? std::move(inner) : makeIn(*folder, word);
  }
  volumes_.try_emplace(folder->volume().id, folder);
  if (open_.size() == kFoldersKeptOpen) open_.clear();
  return open_[key] = folder;
}

void GroupFolders::sync() {
  for (const auto& [id, folder] : volumes_) folder->syncVolume();
}

}  // namespace tidings
