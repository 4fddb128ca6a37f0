// A C library that is loaded when it is first needed, so that a machine without it still builds and runs.
// Nearly every system has these libraries and few have their headers, so callers declare the calls that they use.
#pragma once

#include <initializer_list>
#include <string>

namespace tidings {

class SharedLibrary {
 public:
  // `files` are the names that it has on different systems. Throws TryLater, with `need` as the start of the
  // sentence, if it is not installed. It is never unloaded.
  SharedLibrary(std::string name, std::initializer_list<const char*> files, const std::string& need);

  // Throws TryLater if the installed version lacks the function.
  template <typename Signature>
  [[nodiscard]] Signature* function(const char* symbol) const {
    return reinterpret_cast<Signature*>(find(symbol));
  }

 private:
  [[nodiscard]] void* find(const char* symbol) const;

  std::string name_;
  void* handle_ = nullptr;
};

const SharedLibrary& libzstd();

}  // namespace tidings
