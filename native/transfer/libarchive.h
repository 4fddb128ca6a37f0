// The calls of the system's libarchive that read a zip.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>

#include "system/shared_library.h"

namespace tidings {

class Libarchive {
  SharedLibrary library_{
      "libarchive", {"libarchive.so.13", "libarchive.2.dylib", "libarchive.dylib"}, "the input is a zip archive"};

  template <typename Signature>
  [[nodiscard]] Signature* find(const char* symbol) const {
    return library_.function<Signature>(symbol);
  }

 public:
  struct Archive;
  struct Entry;
  using Read = ssize_t(Archive*, void* caller, const void** bytes);
  using Seek = int64_t(Archive*, void* caller, int64_t offset, int whence);

  static constexpr int kEnd = 1;
  static constexpr int kWarning = -20;
  static constexpr int kFatal = -30;

  // Throws TryLater if it is not installed.
  static const Libarchive& loaded() {
    static const Libarchive kLoaded;
    return kLoaded;
  }

  Archive* (*create)() = find<Archive*()>("archive_read_new");
  int (*release)(Archive*) = find<int(Archive*)>("archive_read_free");
  int (*supportZip)(Archive*) = find<int(Archive*)>("archive_read_support_format_zip");
  int (*setRead)(Archive*, Read*) = find<int(Archive*, Read*)>("archive_read_set_read_callback");
  int (*setSeek)(Archive*, Seek*) = find<int(Archive*, Seek*)>("archive_read_set_seek_callback");
  int (*setCaller)(Archive*, void*) = find<int(Archive*, void*)>("archive_read_set_callback_data");
  int (*open)(Archive*) = find<int(Archive*)>("archive_read_open1");
  int (*next)(Archive*, Entry**) = find<int(Archive*, Entry**)>("archive_read_next_header");
  int (*readBlock)(Archive*, const void**, size_t*,
                   int64_t*) = find<int(Archive*, const void**, size_t*, int64_t*)>("archive_read_data_block");
  const char* (*error)(Archive*) = find<const char*(Archive*)>("archive_error_string");
  const char* (*formatName)(Archive*) = find<const char*(Archive*)>("archive_format_name");
  const char* (*name)(Entry*) = find<const char*(Entry*)>("archive_entry_pathname");
  const char* (*linkTarget)(Entry*) = find<const char*(Entry*)>("archive_entry_symlink");
  mode_t (*type)(Entry*) = find<mode_t(Entry*)>("archive_entry_filetype");
  time_t (*modified)(Entry*) = find<time_t(Entry*)>("archive_entry_mtime");
  int (*isEncrypted)(Entry*) = find<int(Entry*)>("archive_entry_is_encrypted");
};

}  // namespace tidings
