// Files that hold many things: tar archives and C News history.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "batch/window.h"

namespace tidings {

bool isTar(std::string_view start);
bool isHistory(std::string_view start);

struct ArchiveMember {
  enum class Kind : uint8_t { file, link, other };

  Kind kind = Kind::other;
  std::string name;
  std::string target;  // of a hard or symbolic link, as a name in the archive
  uint64_t size = 0;   // only in a tar
  int64_t modifiedMs = 0;
};

using MemberVisitor = std::function<void(const ArchiveMember&, Source&)>;

// Visits each member but the folders, with its bytes. Returns why it stopped early, or nothing.
std::string readTar(Window& window, const MemberVisitor& visit);

struct HistoryLine {
  std::string_view id;
  int64_t arrival = 0;
};

// Nothing if it is not a line of C News or B News history.
std::optional<HistoryLine> parseHistoryLine(std::string_view line);

// The next line without its end, cut short if it is very long; nothing at the end. Good until the window is next read.
std::optional<std::string_view> nextLine(Window& window);

}  // namespace tidings
