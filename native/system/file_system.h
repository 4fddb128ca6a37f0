// The one seam between the core and the disk. Tests put a simulated disk behind it.
// Every call that fails throws TryLater, naming the call, the path and the cause.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "system/folder.h"
#include "system/objects.h"

namespace tidings {

// An open file. Calls may come from several threads at once.
class File {
 public:
  virtual ~File() = default;
  // Fills `into` unless the file ends first; returns the count.
  virtual size_t read(uint64_t offset, std::span<char> into) = 0;
  virtual void write(uint64_t offset, std::string_view bytes) = 0;
  // A hint that moves a range toward the device early. It makes nothing durable.
  virtual void startWriteback(uint64_t offset, uint64_t length) = 0;
  // Makes the contents and length durable, but not the file's name.
  virtual void sync() = 0;
  virtual void truncate(uint64_t length) = 0;
  // A hint that the cache may forget what has been synced, so that the next read comes from the device.
  virtual void uncache() = 0;
  // Whether the cache holds at least half of a range, or of its part before the file's end. It may be a guess.
  virtual bool isMostlyCached(uint64_t offset, size_t length) = 0;
  // From now on its reads and writes go past the cache, if the volume allows. The caller keeps each to whole blocks, in
  // the file and in memory (see Buffer::ofBlocks). Such a write is no more durable than any other.
  virtual void bypassCache() = 0;
  // Lengthens the file with zeros that really take up room.
  virtual void allocate(uint64_t length) = 0;
  virtual uint64_t size() = 0;
  // False once the name that it was opened by has been removed, or given to another file. For one thread.
  virtual bool stillNamed() = 0;
};

// A whole file, read-only, that stays readable after the file is removed.
class Mapping {
 public:
  virtual ~Mapping() = default;
  [[nodiscard]] virtual std::string_view bytes() const = 0;
};

// Holds a lock until it is destroyed.
class FileLock {
 public:
  virtual ~FileLock() = default;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;
  virtual std::unique_ptr<File> open(const std::string& path) = 0;
  // Makes an empty file, replacing any of that name.
  virtual std::unique_ptr<File> create(const std::string& path) = 0;
  // Makes a nameless file on the volume of `folder`, gone when it is closed.
  virtual std::unique_ptr<File> scratch(const std::string& folder) = 0;
  virtual std::unique_ptr<Mapping> map(const std::string& path) = 0;
  // Returns null if someone else holds the lock.
  virtual std::unique_ptr<FileLock> tryLock(const std::string& path) = 0;
  // The same for a folder, which unlike a lock file cannot be removed while it holds anything. On a volume that cannot
  // lock folders, such as NFS, it always succeeds.
  virtual std::unique_ptr<FileLock> tryLockFolder(const std::string& path) = 0;
  virtual bool exists(const std::string& path) = 0;
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  // Does nothing if the folder is there.
  virtual void makeFolder(const std::string& path) = 0;
  // Makes creations, renames and removals in the folder durable.
  virtual void syncFolder(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& path) = 0;
  // Makes the folder and its parents if need be.
  virtual std::unique_ptr<Folder> openFolder(const std::string& path) = 0;

  // Where the segments are that have left this disk. Null while there is no bucket.
  std::shared_ptr<Objects> objects() {
    const std::scoped_lock lock(objectsMutex_);
    return objects_;
  }
  void useObjects(std::shared_ptr<Objects> objects) {
    const std::scoped_lock lock(objectsMutex_);
    objects_ = std::move(objects);
  }

 private:
  std::mutex objectsMutex_;
  std::shared_ptr<Objects> objects_;
};

// The real disk, on Linux and macOS.
FileSystem& posixFileSystem();

}  // namespace tidings
