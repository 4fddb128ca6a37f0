// Two megabytes of memory, in one page if the system will give that. A device then fills it in one piece and not in
// 512, which doubles the speed of reading past the cache on a virtual disk.
#pragma once

#include <memory>
#include <span>

namespace tidings {

class HugePage {
 public:
  static constexpr size_t kBytes = size_t{2} << 20;

  // Null if there is no memory.
  static std::unique_ptr<HugePage> make();
  HugePage(const HugePage&) = delete;
  HugePage& operator=(const HugePage&) = delete;
  ~HugePage();

  [[nodiscard]] std::span<char> span() const;

 private:
  explicit HugePage(void* mapping) : mapping_(mapping) {}

  void* const mapping_;  // twice as long, so that an aligned page lies within it
};

}  // namespace tidings
