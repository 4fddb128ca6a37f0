// A disk in memory that knows what has been synced, so that a test can cut its power or fail any call.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <set>

#include "system/file_system.h"

namespace tidings {

class SimulatedDisk final : public FileSystem {
 public:
  // What a power cut does with bytes and names that were not synced.
  enum class Loss : uint8_t { everything, atRandom, nothing };

  // Calls that change the disk are steps, counted from 1. From `step` on they all fail.
  void cutPowerAt(uint64_t step);
  // Only that step fails. A write that fails is half done, and a sync that fails forgets what it had to write.
  void failOnceAt(uint64_t step);
  // From `step` on, whatever needs room fails, as on a full disk.
  void fillAt(uint64_t step);
  // Ends all of these without a restart.
  void mend();
  // Syncs of the paths that `match` then do nothing.
  void ignoreSyncs(std::function<bool(const std::string&)> match) { ignored_ = std::move(match); }
  // Each write to the paths that `match` then has a wrong bit.
  void spoilWrites(std::function<bool(const std::string&)> match) { spoilt_ = std::move(match); }
  // Turns the power on again. No file may be open.
  void restart(Loss loss, unsigned seed = 0);
  uint64_t steps();

  // Reads get this byte wrong, until the file's cache is dropped.
  void spoilCache(const std::string& path, size_t offset);

  // These act on the device itself, as rot does.
  std::string contents(const std::string& path);
  void overwrite(const std::string& path, const std::string& bytes);
  void lose(const std::string& path);  // a file, or a folder with all in it
  uint64_t bytesUnder(const std::string& folder);
  // By their paths within the folder.
  std::map<std::string, std::string> filesUnder(const std::string& folder);

  std::unique_ptr<File> open(const std::string& path) override;
  std::unique_ptr<File> create(const std::string& path) override;
  std::unique_ptr<File> scratch(const std::string& folder) override;
  std::unique_ptr<Mapping> map(const std::string& path) override;
  std::unique_ptr<FileLock> tryLock(const std::string& path) override;
  std::unique_ptr<FileLock> tryLockFolder(const std::string& path) override { return tryLock(path); }
  bool exists(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  void makeFolder(const std::string& path) override;
  void syncFolder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;
  // Each folder at the top is a volume of its own.
  std::unique_ptr<Folder> openFolder(const std::string& path) override;

  std::atomic<uint64_t> freeBytes = uint64_t{1} << 39;  // as it is reported
  std::atomic<bool> seemsCached = false;
  std::atomic<bool> failsReadsPastCache = false;
  std::atomic<uint64_t> bytesReadPastCache = 0;
  std::atomic<uint64_t> bytesReadThroughCache = 0;

 private:
  class OpenFile;
  class OpenFolder;
  struct Inode {
    std::string cached;
    std::string durable;
    std::set<size_t> dirty;  // sectors
    std::optional<size_t> spoilt;
    bool folder = false;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;

  bool nextStepFails(bool needsRoom = false);
  void step(bool needsRoom = false);
  std::shared_ptr<Inode> find(const std::string& path);
  static void loseBytes(Inode& inode, Loss loss, std::mt19937& random);

  std::mutex mutex_;
  Names names_;
  Names durableNames_;
  uint64_t steps_ = 0;
  uint64_t cutAt_ = UINT64_MAX;
  uint64_t failAt_ = 0;
  uint64_t fullAt_ = UINT64_MAX;
  std::function<bool(const std::string&)> ignored_;
  std::function<bool(const std::string&)> spoilt_;
};

}  // namespace tidings
