// Other people's files, which are only ever read. No symbolic link is followed to read one.
// Every call that fails throws TryLater.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tidings {

struct ForeignEntry {
  enum class Kind : uint8_t { file, folder, symbolicLink, other };

  std::string name;
  Kind kind = Kind::other;
  // Of a symbolic link, those of the file that it leads to; 0 if it leads to none.
  uint64_t device = 0;
  uint64_t inode = 0;
};

ForeignEntry describeForeign(const std::string& path);
std::vector<ForeignEntry> listForeign(const std::string& folder);

class ForeignFile {
 public:
  explicit ForeignFile(std::string path);
  ForeignFile(const ForeignFile&) = delete;
  ForeignFile& operator=(const ForeignFile&) = delete;
  ~ForeignFile();

  // Returns 0 at the end.
  size_t read(std::span<char> into);
  // As lseek does: it returns the new place, or -1.
  int64_t seek(int64_t offset, int whence);

  uint64_t size = 0;
  int64_t modifiedMs = 0;

 private:
  std::string path_;
  int fd_;
};

}  // namespace tidings
