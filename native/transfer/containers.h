// Files that hold many things: tar archives, mbox folders and their like, and C News history.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "batch/window.h"

namespace tidings {

bool isTar(std::string_view start);
// mbox, or articles that a newsreader saved one after another.
bool isMailbox(std::string_view start);
bool isHistory(std::string_view start);

struct TarMember {
  enum class Kind : uint8_t { file, link, other };

  Kind kind = Kind::other;
  std::string name;
  std::string target;  // of a hard or symbolic link, as a name in the archive
  uint64_t size = 0;
  int64_t modifiedMs = 0;
};

// Visits each member but the folders, with its bytes. Returns why it stopped early, or nothing.
std::string readTar(Window& window, const std::function<void(const TarMember&, Source&)>& visit);

// Visits each article. One of over `most` bytes is cut short there, and one that the stream's end cut is not `whole`.
void readMailbox(Window& window, size_t most, const std::function<void(std::string text, bool whole)>& visit);

struct HistoryLine {
  std::string_view id;
  int64_t arrival = 0;
};

// Nothing if it is not a line of C News or B News history.
std::optional<HistoryLine> parseHistoryLine(std::string_view line);

// The next line without its end, cut short if it is very long; nothing at the end. Good until the window is next read.
std::optional<std::string_view> nextLine(Window& window);

}  // namespace tidings
