// The catalog as it stood at one position of the log, so that a start replays only what came after.
// It is one file that names the pages of history, each a file that is never changed once written.
// It holds its contents twice, since once expire has run they cannot be rebuilt from the log.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "system/file_system.h"

namespace tidings {

struct LoadedCheckpoint {
  struct DamagedPage {
    uint64_t first;
    std::string summary;
    std::string path;
  };

  Position position;  // to replay from
  bool oneCopyDamaged = false;
  std::vector<DamagedPage> damagedPages;
};

class Checkpoint {
 public:
  // Fills an empty catalog, but for its indexes. Returns nothing if both copies are damaged.
  static std::optional<LoadedCheckpoint> load(FileSystem& disk, const std::string& folder, Catalog& catalog);

  Checkpoint(FileSystem& disk, std::string folder);

  // These run in this order. Only capture() and mapWrittenPages() need the catalog to hold still.
  void capture(const Catalog& catalog, Position position);
  // The log must first be durable up to the position.
  void write();
  // Gives back the memory of each page that has not changed since it was captured.
  void mapWrittenPages(Catalog& catalog);
  void removeOldFiles();

 private:
  struct Page {
    uint64_t first = 0;
    uint64_t changes = 0;
    uint64_t file = 0;  // 0 if the page has no entries left
    std::string payload;
    std::string summary;
    std::unique_ptr<Mapping> mapping;
  };

  void writePages();

  FileSystem& disk_;
  std::string folder_;
  std::vector<uint64_t> oldFiles_;
  std::vector<uint64_t> namedFiles_;
  std::vector<Page> changed_;
  std::string manifest_;
};

}  // namespace tidings
