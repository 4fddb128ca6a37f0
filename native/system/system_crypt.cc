#include "system/system_crypt.h"

#include <dlfcn.h>

#include <mutex>

#include "system/errors.h"

namespace tidings {
namespace {

using CryptCall = char* (*)(const char* password, const char* setting);

// musl and macOS have it in the C library.
CryptCall loadCrypt() {
  void* library = dlopen("libcrypt.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) library = dlopen("libcrypt.so.2", RTLD_NOW | RTLD_LOCAL);
  void* call = dlsym(library == nullptr ? RTLD_DEFAULT : library, "crypt");
  if (call == nullptr) throw TryLater("this password came from INN, and the server has no libcrypt to check it with");
  return reinterpret_cast<CryptCall>(call);
}

}  // namespace

std::string systemCrypt(const std::string& password, const std::string& setting) {
  static const CryptCall kCrypt = loadCrypt();
  static std::mutex oneAtATime;  // it answers in a buffer of its own
  const std::scoped_lock lock(oneAtATime);
  const char* hash = password.find('\0') == std::string::npos ? kCrypt(password.c_str(), setting.c_str()) : nullptr;
  return hash == nullptr || hash[0] == '*' ? "" : hash;
}

}  // namespace tidings
