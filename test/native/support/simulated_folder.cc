// Folder, on the simulated disk.
#include "support/simulated_disk.h"

namespace tidings {

class SimulatedDisk::OpenFolder final : public Folder {
 public:
  OpenFolder(SimulatedDisk& disk, std::string path)
      : disk_(disk), path_(std::move(path)), top_(path_.substr(0, path_.find('/', 1))) {}

  Kind kindOf(const std::string& name) override {
    const std::scoped_lock lock(disk_.mutex_);
    const auto found = disk_.names_.find(pathOf(name));
    if (found == disk_.names_.end()) return Kind::absent;
    return found->second->folder ? Kind::folder : Kind::file;
  }

  std::vector<std::string> list() override { return disk_.list(path_); }
  std::string read(const std::string& name) override { return disk_.contents(pathOf(name)); }

  std::unique_ptr<Folder> enter(const std::string& name) override {
    return kindOf(name) == Kind::folder ? std::make_unique<OpenFolder>(disk_, pathOf(name)) : nullptr;
  }

  bool makeFolder(const std::string& name) override {
    if (kindOf(name) != Kind::absent) return false;
    disk_.makeFolder(pathOf(name));
    return true;
  }

  bool writeNew(const std::string& name, std::string_view bytes) override {
    if (kindOf(name) != Kind::absent) return false;
    disk_.create(pathOf(name))->write(0, bytes);
    return true;
  }

  bool link(Folder& from, const std::string& original, const std::string& name) override {
    const std::scoped_lock lock(disk_.mutex_);
    const auto inode = disk_.find(dynamic_cast<OpenFolder&>(from).pathOf(original));
    return !disk_.nextStepFails() && disk_.names_.try_emplace(pathOf(name), inode).second;
  }

  void rename(const std::string& from, const std::string& to) override { disk_.rename(pathOf(from), pathOf(to)); }

  void remove(const std::string& name) override {
    if (kindOf(name) == Kind::file) disk_.remove(pathOf(name));
  }

  Volume volume() override { return {std::hash<std::string>()(top_), uint64_t{1} << 40, disk_.freeBytes}; }

  void syncVolume() override {
    const std::scoped_lock lock(disk_.mutex_);
    disk_.step();
    if (disk_.ignored_ && disk_.ignored_(top_)) return;
    const auto onVolume = [this](const auto& name) { return (name.first + "/").starts_with(top_ + "/"); };
    std::erase_if(disk_.durableNames_, onVolume);
    for (const auto& name : disk_.names_) {
      if (!onVolume(name)) continue;
      disk_.durableNames_.insert(name);
      name.second->durable = name.second->cached;
      name.second->dirty.clear();
    }
  }

 private:
  [[nodiscard]] std::string pathOf(const std::string& name) const { return path_ + "/" + name; }

  SimulatedDisk& disk_;
  std::string path_;
  std::string top_;
};

std::unique_ptr<Folder> SimulatedDisk::openFolder(const std::string& path) {
  if (path != "/" && !exists(path)) makeFolder(path);
  return std::make_unique<OpenFolder>(*this, path);
}

}  // namespace tidings
