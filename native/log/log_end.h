// The file that says how far the log has been synced. It is overwritten after each sync and is never synced itself,
// so it may be behind the log, or unreadable, but it is never ahead.
#pragma once

#include "log/format.h"
#include "log/sealed_file.h"
#include "system/bytes.h"
#include "system/errors.h"

namespace tidings {

class LogEndFile {
 public:
  // The start of the log if nothing is known.
  static LogEnd read(FileSystem& disk, const std::string& store) {
    const std::string path = pathIn(store);
    if (!disk.exists(path)) return {};
    const auto mapping = disk.map(path);
    const auto payload = unseal(kMagic, mapping->bytes(), path);
    return payload && payload->size() == sizeof(LogEnd) ? load<LogEnd>(payload->data()) : LogEnd{};
  }

  LogEndFile(FileSystem& disk, const std::string& store) : disk_(disk), path_(pathIn(store)) {}

  void write(const LogEnd& end) {
    try {
      if (!file_) file_ = disk_.exists(path_) ? disk_.open(path_) : disk_.create(path_);
      file_->write(0, sealFor(kMagic, bytesOf(end)).append(bytesOf(end)));
    } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): it stays behind, and the log is no less durable
    }
  }

 private:
  static constexpr std::string_view kMagic = "TDNG-END";

  static std::string pathIn(const std::string& store) { return store + "/log-end"; }

  FileSystem& disk_;
  const std::string path_;
  std::unique_ptr<File> file_;
};

}  // namespace tidings
