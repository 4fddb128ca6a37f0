#include "system/foreign_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/posix_calls.h"

namespace tidings {

ForeignEntry describeForeign(const std::string& path) {
  using Kind = ForeignEntry::Kind;
  struct stat status{};
  posix::checked("read", path, [&] { return ::lstat(path.c_str(), &status); });
  Kind kind = S_ISREG(status.st_mode) ? Kind::file : Kind::other;
  if (S_ISDIR(status.st_mode)) kind = Kind::folder;
  if (S_ISLNK(status.st_mode)) kind = Kind::symbolicLink;
  if (kind == Kind::symbolicLink && (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))) status = {};
  return {path.substr(path.rfind('/') + 1), kind, static_cast<uint64_t>(status.st_dev), status.st_ino};
}

// A plain file needs no stat, which with a cold cache would cost a read of the device.
std::vector<ForeignEntry> listForeign(const std::string& folder) {
  const uint64_t device = describeForeign(folder).device;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
  if (!stream) posix::fail("list", folder);
  for (std::vector<ForeignEntry> entries;;) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): the stream is not shared
    if (entry == nullptr && errno != 0) posix::fail("list", folder);
    if (entry == nullptr) return entries;
    const std::string name = entry->d_name;
    if (name == "." || name == "..") continue;
    entries.push_back(entry->d_type == DT_REG ? ForeignEntry{name, ForeignEntry::Kind::file, device, entry->d_ino}
                                              : describeForeign(folder + "/" + name));
  }
}

ForeignFile::ForeignFile(std::string path)
    : path_(std::move(path)), fd_(posix::checked("read", path_, [this] {
        return ::open(path_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
      })) {
  struct stat status{};
  if (::fstat(fd_, &status) != 0) return;
  size = static_cast<uint64_t>(status.st_size);
  modifiedMs = int64_t{status.st_mtime} * 1000;
}

ForeignFile::~ForeignFile() { ::close(fd_); }

// NOLINTNEXTLINE(readability-make-member-function-const): it moves the file's place
int64_t ForeignFile::seek(int64_t offset, int whence) { return ::lseek(fd_, offset, whence); }

size_t ForeignFile::read(std::span<char> into) {
  return static_cast<size_t>(posix::checked("read", path_, [&] { return ::read(fd_, into.data(), into.size()); }));
}

}  // namespace tidings
