#include "system/huge_page.h"

#include <sys/mman.h>

namespace tidings {

std::unique_ptr<HugePage> HugePage::make() {
  void* const mapping = ::mmap(nullptr, 2 * kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::unique_ptr<HugePage> page(new HugePage(mapping));
#ifdef MADV_HUGEPAGE
  ::madvise(page->span().data(), kBytes, MADV_HUGEPAGE);
#endif
  return page;
}

HugePage::~HugePage() { ::munmap(mapping_, 2 * kBytes); }

std::span<char> HugePage::span() const {
  void* start = mapping_;
  size_t room = 2 * kBytes;
  return {static_cast<char*>(std::align(kBytes, kBytes, start, room)), kBytes};
}

}  // namespace tidings
