// An open folder, for trees of many small files. Names are single words, so no path is looked up twice.
// Every call that fails throws TryLater.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tidings {

struct Volume {
  uint64_t id = 0;
  uint64_t bytes = 0;
  uint64_t freeBytes = 0;
};

class Folder {
 public:
  enum class Kind : uint8_t { absent, file, folder };

  virtual ~Folder() = default;
  virtual Kind kindOf(const std::string& name) = 0;
  virtual std::vector<std::string> list() = 0;
  virtual std::string read(const std::string& name) = 0;
  // Null if there is no folder of that name.
  virtual std::unique_ptr<Folder> enter(const std::string& name) = 0;

  // These three return false if the name is taken; link() also if the file cannot be linked from there.
  virtual bool makeFolder(const std::string& name) = 0;
  virtual bool writeNew(const std::string& name, std::string_view bytes) = 0;
  virtual bool link(Folder& from, const std::string& original, const std::string& name) = 0;

  virtual void rename(const std::string& from, const std::string& to) = 0;
  // Does nothing if the name is absent or a folder.
  virtual void remove(const std::string& name) = 0;

  virtual Volume volume() = 0;
  // Makes every file and name on the volume durable, which for many files is far quicker than a sync of each.
  virtual void syncVolume() = 0;
};

}  // namespace tidings
