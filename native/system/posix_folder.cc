// Folder on the POSIX calls that take a directory descriptor.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "system/posix_calls.h"

namespace tidings::posix {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

class PosixFolder final : public Folder {
 public:
  PosixFolder(int descriptor, std::string path) : fd_(descriptor), path_(std::move(path)) {}
  PosixFolder(const PosixFolder&) = delete;
  PosixFolder& operator=(const PosixFolder&) = delete;
  ~PosixFolder() override { ::close(fd_); }

  Kind kindOf(const std::string& name) override {
    struct stat status{};
    if (::fstatat(fd_, name.c_str(), &status, 0) == 0) return S_ISDIR(status.st_mode) ? Kind::folder : Kind::file;
    if (errno != ENOENT) failAt("look for", name);
    return Kind::absent;
  }

  std::vector<std::string> list() override {
    const int own = checked("list", path_, [&] { return ::openat(fd_, ".", kFolderFlags); });
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::fdopendir(own), ::closedir);
    if (!stream) failAfterClosing(own, "list", "");
    for (std::vector<std::string> names;;) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): the stream is not shared
      if (entry == nullptr && errno != 0) fail("list", path_);
      if (entry == nullptr) return names;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
  }

  std::string read(const std::string& name) override {
    const int file = uninterrupted([&] { return ::openat(fd_, name.c_str(), O_RDONLY | O_CLOEXEC); });
    if (file < 0) failAt("open", name);
    std::string bytes;
    std::array<char, 16384> piece{};
    while (const ssize_t count = uninterrupted([&] { return ::read(file, piece.data(), piece.size()); })) {
      if (count < 0) failAfterClosing(file, "read", name);
      bytes.append(piece.data(), static_cast<size_t>(count));
    }
    ::close(file);
    return bytes;
  }

  std::unique_ptr<Folder> enter(const std::string& name) override {
    const int inner = uninterrupted([&] { return ::openat(fd_, name.c_str(), kFolderFlags); });
    if (inner >= 0) return std::make_unique<PosixFolder>(inner, path_ + "/" + name);
    if (errno != ENOENT && errno != ENOTDIR) failAt("open", name);
    return nullptr;
  }

  bool makeFolder(const std::string& name) override {
    if (::mkdirat(fd_, name.c_str(), 0777) == 0) return true;
    if (errno != EEXIST) failAt("make the folder", name);
    return false;
  }

  bool writeNew(const std::string& name, std::string_view bytes) override {
    const int file =
        uninterrupted([&] { return ::openat(fd_, name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
    if (file < 0 && errno == EEXIST) return false;
    if (file < 0) failAt("create", name);
    int code = 0;
    while (code == 0 && !bytes.empty()) {
      const ssize_t count = uninterrupted([&] { return ::write(file, bytes.data(), bytes.size()); });
      code = count < 0 ? errno : 0;
      if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
    if (::close(file) != 0 && code == 0) code = errno;  // a network file system reports a failed write here
    if (code == 0) return true;
    ::unlinkat(fd_, name.c_str(), 0);
    failAt("write", name, code);
  }

  // Whatever stops a link, the caller goes on to write a copy, and that reports any real trouble.
  bool link(Folder& from, const std::string& original, const std::string& name) override {
    return ::linkat(static_cast<PosixFolder&>(from).fd_, original.c_str(), fd_, name.c_str(), 0) == 0;
  }

  void rename(const std::string& from, const std::string& to) override {
    if (::renameat(fd_, from.c_str(), fd_, to.c_str()) != 0) failAt("rename", from);
  }

  void remove(const std::string& name) override {
    if (::unlinkat(fd_, name.c_str(), 0) == 0 || errno == ENOENT) return;
    const int code = errno;
    if (kindOf(name) != Kind::folder) failAt("remove", name, code);
  }

  Volume volume() override {
    struct stat status{};
    struct statvfs sizes{};
    checked("measure", path_, [&] { return ::fstat(fd_, &status); });
    checked("measure", path_, [&] { return ::fstatvfs(fd_, &sizes); });
    const uint64_t block = sizes.f_frsize;
    // Some file systems, such as a tmpfs without a size, report no blocks at all.
    if (sizes.f_blocks == 0) return {static_cast<uint64_t>(status.st_dev), uint64_t{1} << 50, uint64_t{1} << 50};
    return {static_cast<uint64_t>(status.st_dev), block * sizes.f_blocks, block * sizes.f_bavail};
  }

  void syncVolume() override {
#ifdef __linux__
    checked("sync", path_, [&] { return ::syncfs(fd_); });
#else
    checked("sync", path_, [&] { return ::fsync_volume_np(fd_, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT); });
#endif
  }

 private:
  [[noreturn]] void failAt(const char* verb, const std::string& name, int code = errno) const {
    fail(verb, path_ + "/" + name, code);
  }

  [[noreturn]] void failAfterClosing(int file, const char* verb, const std::string& name, int code = errno) const {
    ::close(file);
    failAt(verb, name, code);
  }

  int fd_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Folder> openFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("make the folder", path, error.value());
  return std::make_unique<PosixFolder>(checked("open", path, [&] { return ::open(path.c_str(), kFolderFlags); }), path);
}

}  // namespace tidings::posix
