// The history that came from INN, which knows a Message-ID only by its MD5. It is a sorted file that never changes.
// Two bytes of each entry are in memory, so only about one in 400 lookups of a new ID reads the file, at ten million.
#pragma once

#include <functional>
#include <optional>

#include "log/format.h"
#include "system/file_system.h"

namespace tidings {

// As in an InnEntry.
uint64_t innHashOf(std::string_view messageId);

class InnHistory {
 public:
  static constexpr std::string_view kFileName = "inn-history";
  // Takes some entries. They come in rising order of hash.
  using Take = std::function<void(std::span<const InnEntry>)>;
  using Fill = std::function<void(const Take&)>;

  // Null if the file is damaged.
  static std::shared_ptr<const InnHistory> open(FileSystem& disk, const std::string& path);
  // Writes and syncs the file, but not its folder.
  static void write(FileSystem& disk, const std::string& path, const Fill& fill);

  [[nodiscard]] std::optional<InnEntry> find(uint64_t hash) const;
  void forEach(const Take& take) const;
  [[nodiscard]] bool empty() const { return prints_.empty(); }
  // Of all its entries.
  [[nodiscard]] int64_t latest() const { return latest_; }

 private:
  std::unique_ptr<File> file_;
  std::vector<uint32_t> starts_;  // for each value of a hash's highest 16 bits, its first entry; then the count
  std::vector<uint16_t> prints_;  // the next 16 bits of each entry's hash
  int64_t latest_ = 0;
};

}  // namespace tidings
