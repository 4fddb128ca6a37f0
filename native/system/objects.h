// Objects in a bucket, read a range at a time. The server makes the requests; tests keep the objects in memory.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tidings {

class Objects {
 public:
  virtual ~Objects() = default;
  // Fills `into`, or throws TryLater. For any thread but the event loop's.
  virtual void read(const std::string& key, uint64_t offset, std::span<char> into) = 0;
};

}  // namespace tidings
