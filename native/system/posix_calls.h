// What the POSIX implementations of the disk's interfaces share.
#pragma once

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include "system/errors.h"
#include "system/folder.h"

namespace tidings::posix {

[[noreturn]] inline void fail(const char* verb, const std::string& path, int code = errno) {
  throw TryLater(std::string("cannot ") + verb + " " + path + ": " + std::generic_category().message(code));
}

template <typename Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

template <typename Call>
auto checked(const char* verb, const std::string& path, Call call) {
  const auto result = uninterrupted(call);
  if (result < 0) fail(verb, path);
  return result;
}

std::unique_ptr<Folder> openFolder(const std::string& path);

}  // namespace tidings::posix
