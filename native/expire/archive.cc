#include "expire/archive.h"

#include <algorithm>

#include "store/article_reader.h"

namespace tidings {

constexpr size_t kErrorsShown = 10;

void Archive::make(std::span<Copy> copies) {
  const auto openRoot = [this] { folders_ = std::make_unique<GroupFolders>(disk_.openFolder(root_)); };
  if (!folders_ && !attempt(openRoot)) return;

  std::vector<uint64_t> sequences;
  for (const Copy& copy : copies) sequences.push_back(copy.sequence);
  sequences.erase(std::ranges::unique(sequences).begin(), sequences.end());
  std::vector<Staged> staged;
  ArticleReader(store_).forEach(sequences, [&](const ArticleRecord& record) {
    for (Copy& copy : std::ranges::equal_range(copies, record.head.sequence, {}, &Copy::sequence)) {
      attempt([&] { staged.push_back(stage(copy, record.article)); });
    }
  });

  const auto sync = [this] { folders_->sync(); };
  if (staged.empty() || !attempt(sync)) return;
  std::erase_if(staged, [this](const Staged& one) { return !attempt([&one] { publish(one); }); });
  if (!attempt(sync)) return;
  for (const Staged& one : staged) one.copy->made = true;
}

bool Archive::sharesDisk() const {
  std::string nearest = root_;
  try {
    while (nearest.find('/') != std::string::npos && !disk_.exists(nearest)) nearest.resize(nearest.rfind('/'));
    if (nearest.empty()) nearest = "/";
    return disk_.exists(nearest) && store_.isOn(disk_.openFolder(nearest)->volume());
  } catch (const TryLater&) {
    return false;  // no copy can be made there either
  }
}

Archive::Staged Archive::stage(Copy& copy, std::string_view article) {
  std::vector<std::string> path = copy.line->folder;
  if (copy.line->archiving == ExplistLine::Archiving::byGroup) {
    for (std::string& word : pathOfGroup(copy.group)) path.push_back(std::move(word));
  }
  const std::shared_ptr<Folder> folder = folders_->make(path);
  if (store_.spareOn(folder->volume(), true) < article.size()) {
    throw TryLater("there is no room on the disk of " + root_);
  }
  const std::string name = "." + std::to_string(copy.sequence) + "-" + std::to_string(copy.link.group()) + ".part";
  if (!folder->writeNew(name, article)) {
    folder->remove(name);
    folder->writeNew(name, article);
  }
  return {&copy, folder, name};
}

// A name may be taken by a folder, by this very copy from before a crash, or in a flat archive by another article.
void Archive::publish(const Staged& staged) {
  Folder& folder = *staged.folder;
  const std::string number = std::to_string(staged.copy->link.number());
  std::string name = folder.kindOf(number) == Folder::Kind::folder ? number + "~" : number;
  const auto free = [&] {
    const Folder::Kind kind = folder.kindOf(name);
    return kind == Folder::Kind::absent ||
           (kind == Folder::Kind::file && folder.read(name) == folder.read(staged.name));
  };
  if (!free()) name = number + "~" + std::to_string(staged.copy->sequence);
  while (!free()) name += '~';
  folder.rename(staged.name, name);
}

bool Archive::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const TryLater& error) {
    if (errors_.size() < kErrorsShown && std::ranges::count(errors_, error.what()) == 0)
      errors_.emplace_back(error.what());
    return false;
  }
}

}  // namespace tidings
