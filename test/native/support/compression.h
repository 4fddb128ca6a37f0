// For tests of a log that may be compressed.
#pragma once

#include <random>

#include "support/scratch_site.h"

namespace tidings {

// Text that shrinks about as news does.
inline std::string proseOf(uint64_t seed, size_t bytes) {
  std::mt19937_64 random(seed);
  std::string text;
  while (text.size() < bytes) text += "word" + std::to_string(random() % 300) + (random() % 9 == 0 ? "\n" : " ");
  return text + "\n";
}

// All that can be got out of the log's folder: each file as it is, and each segment as it reads.
inline std::string everythingInLog(ScratchSite& site) {
  std::string all;
  for (const auto& [name, bytes] : site.disk.filesUnder("/store/log")) all += bytes;
  const Segments segments(site.disk, "/store/log", site.store().identity().key);
  for (const uint32_t number : segments.list()) {
    const auto reader = segments.openAlone(number);
    std::string bytes(reader->compressed() ? reader->length() : 0, '\0');
    reader->read(0, bytes);
    all += bytes;
  }
  return all;
}

}  // namespace tidings
