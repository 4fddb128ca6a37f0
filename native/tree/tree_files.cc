#include "tree/tree_files.h"

#include <algorithm>

#include "article/ascii.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr const char* kMarkName = ".tidings";
constexpr std::string_view kMarkWords = "tidings-tree 1 ";

std::optional<TreeMark> parseMark(std::string_view text) {
  if (!text.starts_with(kMarkWords)) return std::nullopt;
  text.remove_prefix(kMarkWords.size());
  const auto next = [&text] { return parseNumber(takeWord(text)).value_or(0); };
  return TreeMark{next(), next(), next()};
}

}  // namespace

TreeFiles::TreeFiles(FileSystem& disk, const std::string& path, uint64_t epoch) : folders_(disk.openFolder(path)) {
  Folder& root = folders_.root();
  if (root.kindOf(kMarkName) == Folder::Kind::file) {
    mark_ = parseMark(root.read(kMarkName)).value_or(TreeMark{});
    if (mark_.epoch == epoch) return;
    throw BadRequest(path + " is the spool tree of another site; empty it, or name another folder (spool-tree)");
  }
  if (std::ranges::any_of(root.list(),
                          [](const std::string& name) { return name != "lost+found" && name[0] != '.'; })) {
    throw BadRequest(path +
                     " holds files that the spool tree would replace or remove; name an empty folder (spool-tree)");
  }
  saveMark({.epoch = epoch});
  folders_.sync();
}

void TreeFiles::add(std::span<const NamedLink> links, std::string_view article) {
  std::shared_ptr<Folder> home;
  std::string original;
  for (const NamedLink& link : links) {
    const std::shared_ptr<Folder> folder = folders_.make(pathOfGroup(link.group));
    std::string name = std::to_string(link.number);
    const auto linked = [&] { return home && folder->link(*home, original, name); };
    if (!linked() && !folder->writeNew(name, article)) {
      if (folder->kindOf(name) == Folder::Kind::folder) name += '~';
      folder->remove(name);
      if (!linked()) folder->writeNew(name, article);
    }
    if (!home) std::tie(home, original) = std::pair(folder, name);
  }
}

void TreeFiles::prune(std::string_view group,
                      const std::function<std::vector<uint64_t>(std::vector<uint64_t>)>& choose) {
  const std::shared_ptr<Folder> folder = folders_.find(pathOfGroup(group));
  if (!folder) return;
  std::vector<uint64_t> numbers;
  std::multimap<uint64_t, std::string> aside;
  for (const std::string& name : folder->list()) {
    const size_t tilde = name.find('~');
    const auto number = parseNumber(std::string_view(name).substr(0, tilde));
    if (number) numbers.push_back(*number);
    if (number && tilde != std::string::npos) aside.emplace(*number, name);
  }
  std::ranges::sort(numbers);  // the order in which they were made, which is quickest to remove them in
  for (const uint64_t number : choose(std::move(numbers))) {
    folder->remove(std::to_string(number));
    for (auto [at, end] = aside.equal_range(number); at != end; ++at) folder->remove(at->second);
  }
}

void TreeFiles::saveMark(const TreeMark& mark) {
  if (mark == mark_) return;
  replace(kMarkName,
          std::string(kMarkWords) + std::to_string(mark.epoch) + " " + std::to_string(mark.sequence) + " " +
              std::to_string(mark.linksGone) + "\n",
          true);
  mark_ = mark;
}

void TreeFiles::abandon() {
  folders_.root().remove(kMarkName);
  folders_.sync();
}

void TreeFiles::replace(const std::string& name, std::string_view text, bool afterSync) {
  Folder& root = folders_.root();
  root.remove(".new");
  root.writeNew(".new", text);
  if (afterSync) folders_.sync();
  root.rename(".new", name);
}

}  // namespace tidings
