// Bytes set aside for later: the first few megabytes in memory, the rest in a scratch file.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "system/file_system.h"

namespace tidings {

// Where scratch files go.
struct Scratch {
  FileSystem* disk;
  std::string folder;
};

class Spill {
 public:
  explicit Spill(Scratch scratch) : scratch_(std::move(scratch)) {}

  void append(std::string_view bytes);
  // Fills `into` unless the bytes end first; returns the count.
  size_t read(uint64_t offset, std::span<char> into);
  void clear();
  [[nodiscard]] uint64_t size() const { return memory_.size() + inFile_; }

 private:
  Scratch scratch_;
  std::string memory_;
  std::unique_ptr<File> file_;
  uint64_t inFile_ = 0;
};

}  // namespace tidings
