#include "support/simulated_disk.h"

#include <iostream>
#include <utility>

#include "system/bytes.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr size_t kSector = 512;

std::string parentOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

void copySector(const std::string& from, std::string& to, size_t sector) {
  const size_t start = sector * kSector;
  if (start < std::min(from.size(), to.size())) from.copy(&to[start], std::min(kSector, to.size() - start), start);
}

class Copy final : public Mapping {
 public:
  explicit Copy(const std::string& bytes) : bytes_(bytes.begin(), bytes.end()) {}
  [[nodiscard]] std::string_view bytes() const override { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

}  // namespace

class SimulatedDisk::OpenFile final : public File {
 public:
  OpenFile(SimulatedDisk& disk, std::string path, std::shared_ptr<Inode> inode)
      : disk_(disk), path_(std::move(path)), inode_(std::move(inode)) {}

  size_t read(uint64_t offset, std::span<char> into) override {
    checkBlocks(offset, {into.data(), into.size()});
    const std::scoped_lock lock(disk_.mutex_);
    if (direct_ && disk_.failsReadsPastCache) throw TryLater("simulated: cannot read " + path_);
    const size_t count = offset >= inode_->cached.size() ? 0 : inode_->cached.copy(into.data(), into.size(), offset);
    (direct_ ? disk_.bytesReadPastCache : disk_.bytesReadThroughCache) += count;
    return count;
  }

  void write(uint64_t offset, std::string_view bytes) override {
    checkBlocks(offset, bytes);
    const std::scoped_lock lock(disk_.mutex_);
    const bool fails = disk_.nextStepFails(offset + bytes.size() > inode_->cached.size());
    if (fails) bytes = bytes.substr(0, disk_.steps_ > disk_.cutAt_ ? 0 : bytes.size() / 2);
    if (!bytes.empty()) {
      inode_->cached.resize(std::max<size_t>(inode_->cached.size(), offset + bytes.size()));
      bytes.copy(&inode_->cached[offset], bytes.size());
      if (disk_.spoilt_ && disk_.spoilt_(path_)) inode_->cached[offset + (bytes.size() / 2)] ^= 1;
      for (size_t sector = offset / kSector; sector * kSector < offset + bytes.size(); ++sector)
        inode_->dirty.insert(sector);
    }
    if (fails) throw TryLater("simulated: cannot write " + path_);
  }

  void startWriteback(uint64_t /*offset*/, uint64_t /*length*/) override {}

  void sync() override {
    const std::scoped_lock lock(disk_.mutex_);
    if (disk_.nextStepFails()) {
      if (disk_.steps_ == disk_.failAt_) inode_->dirty.clear();  // as Linux does
      throw TryLater("simulated: cannot sync " + path_);
    }
    if (disk_.ignored_ && disk_.ignored_(path_)) return;
    inode_->durable.resize(inode_->cached.size());
    for (const size_t sector : inode_->dirty) copySector(inode_->cached, inode_->durable, sector);
    inode_->dirty.clear();
  }

  void truncate(uint64_t length) override {
    const std::scoped_lock lock(disk_.mutex_);
    disk_.step();
    inode_->cached.resize(length);
  }

  void uncache() override {
    const std::scoped_lock lock(disk_.mutex_);
    if (const auto offset = std::exchange(inode_->spoilt, std::nullopt)) inode_->cached.at(*offset) ^= 1;
  }

  bool isMostlyCached(uint64_t /*offset*/, size_t /*length*/) override { return disk_.seemsCached; }

  // The device has a cache of its own, so such writes too are lost or torn until they are synced.
  void bypassCache() override { direct_ = true; }
  void allocate(uint64_t length) override { truncate(length); }

  uint64_t size() override {
    const std::scoped_lock lock(disk_.mutex_);
    return inode_->cached.size();
  }

  bool stillNamed() override {
    const std::scoped_lock lock(disk_.mutex_);
    const auto named = disk_.names_.find(path_);
    return named != disk_.names_.end() && named->second == inode_;
  }

 private:
  void checkBlocks(uint64_t offset, std::string_view bytes) const {
    if (direct_ && (offset | bytes.size() | reinterpret_cast<uintptr_t>(bytes.data())) % kBlockBytes != 0) {
      std::cerr << "simulated: a call past the cache is not in whole blocks: " << path_ << '\n';
      std::abort();  // the core would take an exception for a failing disk, and cope
    }
  }

  bool direct_ = false;
  SimulatedDisk& disk_;
  std::string path_;
  std::shared_ptr<Inode> inode_;
};

bool SimulatedDisk::nextStepFails(bool needsRoom) {
  ++steps_;
  return steps_ >= cutAt_ || steps_ == failAt_ || (needsRoom && steps_ >= fullAt_);
}

void SimulatedDisk::step(bool needsRoom) {
  if (nextStepFails(needsRoom)) throw TryLater("simulated: the disk failed");
}

void SimulatedDisk::cutPowerAt(uint64_t step) {
  const std::scoped_lock lock(mutex_);
  cutAt_ = step;
}

void SimulatedDisk::failOnceAt(uint64_t step) {
  const std::scoped_lock lock(mutex_);
  failAt_ = step;
}

void SimulatedDisk::fillAt(uint64_t step) {
  const std::scoped_lock lock(mutex_);
  fullAt_ = step;
}

void SimulatedDisk::mend() {
  const std::scoped_lock lock(mutex_);
  cutAt_ = fullAt_ = UINT64_MAX;
  failAt_ = 0;
}

uint64_t SimulatedDisk::steps() {
  const std::scoped_lock lock(mutex_);
  return steps_;
}

void SimulatedDisk::loseBytes(Inode& inode, Loss loss, std::mt19937& random) {
  if (loss == Loss::atRandom) {
    const auto [shorter, longer] = std::minmax({inode.durable.size(), inode.cached.size()});
    inode.durable.resize(random() % 2 == 0 ? inode.cached.size() : shorter + (random() % (longer - shorter + 1)));
    for (const size_t sector : inode.dirty) {
      if (random() % 4 != 0) copySector(inode.cached, inode.durable, sector);
    }
  }
  inode.cached = inode.durable;
  inode.dirty.clear();
}

void SimulatedDisk::restart(Loss loss, unsigned seed) {
  mend();
  if (loss == Loss::nothing) return;
  std::mt19937 random(seed);
  if (loss == Loss::atRandom) {
    for (const auto& [path, inode] : names_) {
      if (random() % 2 == 0) durableNames_[path] = inode;
    }
    std::erase_if(durableNames_, [&](const auto& name) { return !names_.contains(name.first) && random() % 2 == 0; });
  }
  names_.clear();
  for (const auto& [path, inode] : durableNames_) {
    if (!parentOf(path).empty() && !names_.contains(parentOf(path))) continue;
    loseBytes(*inode, loss, random);
    names_[path] = inode;
  }
  durableNames_ = names_;
}

std::shared_ptr<SimulatedDisk::Inode> SimulatedDisk::find(const std::string& path) {
  const auto found = names_.find(path);
  if (found == names_.end()) throw TryLater("simulated: there is no " + path);
  return found->second;
}

std::string SimulatedDisk::contents(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return find(path)->cached;
}

void SimulatedDisk::overwrite(const std::string& path, const std::string& bytes) {
  const std::scoped_lock lock(mutex_);
  find(path)->durable = find(path)->cached = bytes;
}

void SimulatedDisk::spoilCache(const std::string& path, size_t offset) {
  const std::scoped_lock lock(mutex_);
  find(path)->cached.at(offset) ^= 1;
  find(path)->spoilt = offset;
}

void SimulatedDisk::lose(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  for (Names* names : {&names_, &durableNames_})
    std::erase_if(*names,
                  [&path](const auto& name) { return name.first == path || name.first.starts_with(path + "/"); });
}

uint64_t SimulatedDisk::bytesUnder(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  uint64_t bytes = 0;
  for (const auto& [path, inode] : names_) bytes += path.starts_with(folder + "/") ? inode->cached.size() : 0;
  return bytes;
}

std::unique_ptr<File> SimulatedDisk::open(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<OpenFile>(*this, path, find(path));
}

std::unique_ptr<File> SimulatedDisk::create(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  step(true);
  find(parentOf(path));
  return std::make_unique<OpenFile>(*this, path, names_[path] = std::make_shared<Inode>());
}

std::unique_ptr<File> SimulatedDisk::scratch(const std::string& folder) {
  return std::make_unique<OpenFile>(*this, folder, std::make_shared<Inode>());
}

std::unique_ptr<Mapping> SimulatedDisk::map(const std::string& path) { return std::make_unique<Copy>(contents(path)); }

std::unique_ptr<FileLock> SimulatedDisk::tryLock(const std::string& /*path*/) { return std::make_unique<FileLock>(); }

bool SimulatedDisk::exists(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return names_.contains(path);
}

std::vector<std::string> SimulatedDisk::list(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  find(folder);
  std::vector<std::string> names;
  for (const auto& [path, inode] : names_) {
    if (parentOf(path) == folder) names.push_back(path.substr(folder.size() + 1));
  }
  return names;
}

void SimulatedDisk::makeFolder(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  step();
  if (!parentOf(path).empty()) find(parentOf(path));
  names_.try_emplace(path, std::make_shared<Inode>(Inode{.folder = true}));
}

void SimulatedDisk::syncFolder(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  step();
  if (ignored_ && ignored_(path)) return;
  const std::string folder = path.ends_with("/..") ? parentOf(parentOf(path)) : path;
  std::erase_if(durableNames_, [&](const auto& name) { return parentOf(name.first) == folder; });
  for (const auto& [name, inode] : names_) {
    if (parentOf(name) == folder) durableNames_[name] = inode;
  }
}

void SimulatedDisk::rename(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(mutex_);
  step();
  names_[to] = find(from);
  names_.erase(from);
}

void SimulatedDisk::remove(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  step();
  names_.erase(path);
}

std::map<std::string, std::string> SimulatedDisk::filesUnder(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::string> files;
  for (const auto& [path, inode] : names_) {
    if (path.starts_with(folder + "/") && !inode->folder) files[path.substr(folder.size() + 1)] = inode->cached;
  }
  return files;
}

}  // namespace tidings
