#include "system/shared_library.h"

#include <dlfcn.h>

#include <utility>

#include "system/errors.h"

namespace tidings {

SharedLibrary::SharedLibrary(std::string name, std::initializer_list<const char*> files, const std::string& need)
    : name_(std::move(name)) {
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  throw TryLater(need + ", and the server has no " + name_ + " installed");
}

void* SharedLibrary::find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) throw TryLater("the server's " + name_ + " is too old: it has no " + symbol);
  return address;
}

const SharedLibrary& libzstd() {
  static const SharedLibrary kLibrary(
      "libzstd", {"libzstd.so.1", "libzstd.1.dylib", "/opt/homebrew/lib/libzstd.1.dylib"}, "this needs zstd");
  return kLibrary;
}

}  // namespace tidings
