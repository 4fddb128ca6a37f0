// FileSystem on POSIX calls.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#ifdef __linux__
#include <sys/sysmacros.h>
#endif

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "system/bytes.h"
#include "system/file_system.h"
#include "system/posix_calls.h"

namespace tidings {
namespace {

using posix::checked;
using posix::fail;

int openPath(const std::string& path, int flags) {
  return checked("open", path, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); });
}

#ifdef __linux__
using PageState = unsigned char;
#else
using PageState = char;
#endif

// Gives the device and the inode. Once Linux has been asked for a file's times, the next write must give it new ones,
// and its sync may then write the inode too.
int identify(const std::string& path, struct stat& status) {
#ifdef STATX_INO
  struct statx found{};
  const int result = ::statx(AT_FDCWD, path.c_str(), 0, STATX_INO, &found);
  status.st_dev = makedev(found.stx_dev_major, found.stx_dev_minor);
  status.st_ino = found.stx_ino;
  return result;
#else
  return ::stat(path.c_str(), &status);
#endif
}

class PosixFile final : public File, public FileLock {
 public:
  PosixFile(int descriptor, std::string path) : fd_(descriptor), path_(std::move(path)) {}
  PosixFile(const std::string& path, int flags) : PosixFile(openPath(path, flags), path) {}
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override { ::close(fd_); }

  [[nodiscard]] int descriptor() const { return fd_; }

  size_t read(uint64_t offset, std::span<char> into) override {
    size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = transfer("read", [&] {
        return ::pread(fd_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
      });
      done += static_cast<size_t>(count);
      if (count == 0 || (direct_ && done % kBlockBytes != 0)) break;
    }
    return done;
  }

  void write(uint64_t offset, std::string_view bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      done += static_cast<size_t>(transfer("write", [&] {
        return ::pwrite(fd_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
      }));
    }
  }

  bool isMostlyCached(uint64_t offset, size_t length) override {
    const uint64_t end = std::min(offset + length, size());
    if (end <= offset) return true;
    void* const start = ::mmap(nullptr, end - offset, PROT_READ, MAP_SHARED, fd_, static_cast<off_t>(offset));
    if (start == MAP_FAILED) return true;
    std::vector<PageState> pages(((end - offset - 1) / static_cast<size_t>(::getpagesize())) + 1);
    const bool known = ::mincore(start, end - offset, pages.data()) == 0;
    ::munmap(start, end - offset);
    return !known || 2 * std::ranges::count_if(pages, [](PageState page) { return page & 1; }) >= std::ssize(pages);
  }

#ifdef __linux__
  void startWriteback(uint64_t offset, uint64_t length) override {
    if (direct_) return;
    if (::sync_file_range(fd_, static_cast<off_t>(offset), static_cast<off_t>(length), SYNC_FILE_RANGE_WRITE) == 0)
      return;
    if (errno != ENOSYS && errno != EINTR && errno != ESPIPE) fail("write back", path_);
  }
  void uncache() override { ::posix_fadvise(fd_, 0, 0, POSIX_FADV_DONTNEED); }
  void bypassCache() override { direct_ = ::fcntl(fd_, F_SETFL, O_DIRECT) == 0; }
  void sync() override {
    checked("sync", path_, [&] { return ::fdatasync(fd_); });
  }
#else
  void startWriteback(uint64_t /*offset*/, uint64_t /*length*/) override {}
  void uncache() override { ::fcntl(fd_, F_NOCACHE, 1); }
  void bypassCache() override { uncache(); }
  void sync() override { syncAll(); }
#endif

  void syncAll() {
#ifdef F_FULLFSYNC
    checked("sync", path_, [&] { return ::fcntl(fd_, F_FULLFSYNC); });
#else
    checked("sync", path_, [&] { return ::fsync(fd_); });
#endif
  }

  void truncate(uint64_t length) override {
    checked("truncate", path_, [&] { return ::ftruncate(fd_, static_cast<off_t>(length)); });
  }

  void allocate(uint64_t length) override {
#ifdef __linux__
    const int code = ::posix_fallocate(fd_, 0, static_cast<off_t>(length));
    if (code != 0) fail("allocate", path_, code);
#else
    const std::string zeros(65536, '\0');
    for (uint64_t at = size(); at < length; at += zeros.size())
      write(at, std::string_view(zeros).substr(0, length - at));
#endif
  }

  uint64_t size() override {
    struct stat status{};
    checked("stat", path_, [&] { return ::fstat(fd_, &status); });
    return static_cast<uint64_t>(status.st_size);
  }

  bool stillNamed() override {
    struct stat named{};
    if (identify(path_, named) != 0 && errno != ENOENT && errno != ENOTDIR) fail("look for", path_);
    if (identity_.st_mode == 0) checked("stat", path_, [&] { return ::fstat(fd_, &identity_); });
    return named.st_ino == identity_.st_ino && named.st_dev == identity_.st_dev;
  }

 private:
  // A volume may allow direct I/O and then want larger blocks than ours. It gets ordinary calls instead.
  ssize_t transfer(const char* verb, const auto& call) {
    return checked(verb, path_, [&] {
      const bool direct = direct_;
      const ssize_t count = call();
      if (count >= 0 || errno != EINVAL || !direct) return count;
      ::fcntl(fd_, F_SETFL, 0);
      direct_ = false;
      return call();
    });
  }

  std::atomic<bool> direct_ = false;
  struct stat identity_{};  // once it has been asked for
  int fd_;
  std::string path_;
};

class PosixMapping final : public Mapping {
 public:
  explicit PosixMapping(const std::string& path) {
    PosixFile file(path, O_RDONLY);
    size_ = file.size();
    if (size_ == 0) return;
    start_ = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (start_ == MAP_FAILED) fail("map", path);
  }
  PosixMapping(const PosixMapping&) = delete;
  PosixMapping& operator=(const PosixMapping&) = delete;
  ~PosixMapping() override {
    if (size_ > 0) ::munmap(start_, size_);
  }

  [[nodiscard]] std::string_view bytes() const override { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const std::string& path) override { return std::make_unique<PosixFile>(path, O_RDWR); }

  std::unique_ptr<File> create(const std::string& path) override {
    return std::make_unique<PosixFile>(path, O_RDWR | O_CREAT | O_TRUNC);
  }

  std::unique_ptr<File> scratch(const std::string& folder) override {
    std::string path = folder + "/XXXXXX";
    const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) fail("make a scratch file in", folder);
    auto file = std::make_unique<PosixFile>(descriptor, "a scratch file in " + folder);
    remove(path);
    return file;
  }

  std::unique_ptr<Mapping> map(const std::string& path) override { return std::make_unique<PosixMapping>(path); }

  std::unique_ptr<FileLock> tryLock(const std::string& path) override {
    auto file = std::make_unique<PosixFile>(path, O_RDWR | O_CREAT);
    if (::flock(file->descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
    if (errno != EWOULDBLOCK) fail("lock", path);
    return nullptr;
  }

  std::unique_ptr<FileLock> tryLockFolder(const std::string& path) override {
    auto folder = std::make_unique<PosixFile>(path, O_RDONLY | O_DIRECTORY);
    if (::flock(folder->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return nullptr;
    return folder;
  }

  bool exists(const std::string& path) override {
    if (::access(path.c_str(), F_OK) == 0) return true;
    if (errno != ENOENT) fail("look for", path);
    return false;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
      names.push_back(at->path().filename().string());
    }
    if (error) fail("list", folder, error.value());
    return names;
  }

  void makeFolder(const std::string& path) override {
    if (::mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) fail("make the folder", path);
  }

  void syncFolder(const std::string& path) override { PosixFile(path, O_RDONLY | O_DIRECTORY).syncAll(); }

  void rename(const std::string& from, const std::string& to) override {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail("rename", from);
  }

  void remove(const std::string& path) override {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail("remove", path);
  }

  std::unique_ptr<Folder> openFolder(const std::string& path) override { return posix::openFolder(path); }
};

}  // namespace

FileSystem& posixFileSystem() {
  static auto* const instance = new PosixFileSystem;  // never destroyed, since threads may outlive main()
  return *instance;
}

}  // namespace tidings
