// How often each filter has hit, by its name. Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace tidings {

class FilterHits {
 public:
  void count(const std::string& filter) {
    const std::scoped_lock lock(mutex_);
    ++hits_[filter];
  }

  // Since the last call.
  std::map<std::string, uint64_t> collect() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(hits_, {});
  }

 private:
  std::mutex mutex_;
  std::map<std::string, uint64_t> hits_;
};

}  // namespace tidings
