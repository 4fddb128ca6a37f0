#include "transfer/stored_forms.h"

#include <cstring>

namespace tidings {
namespace {

// Removes each byte that `findFrom` gives the place of, in one pass. It sees only bytes that have not moved yet.
bool removeEach(std::string& text, const auto& findFrom) {
  size_t kept = findFrom(0);
  if (kept == std::string::npos) return false;
  for (size_t from = kept + 1; from < text.size();) {
    const size_t end = std::min(findFrom(from), text.size());
    std::memmove(text.data() + kept, text.data() + from, end - from);
    kept += end - from;
    from = end + 1;
  }
  text.resize(kept);
  return true;
}

}  // namespace

void undoCrlf(std::string& text) {
  const size_t end = text.find('\n');
  if (end == std::string::npos || end == 0 || text[end - 1] != '\r') return;
  removeEach(text, [&text](size_t from) { return text.find("\r\n", from); });
}

void undoDotStuffing(std::string& text) {
  removeEach(text, [&text](size_t from) {
    const size_t at = text.find("\n.", from);
    return at == std::string::npos ? at : at + 1;
  });
}

bool undoFromQuoting(std::string& text) {
  return removeEach(text, [&text](size_t from) {
    for (size_t at = text.find("From ", from); at != std::string::npos; at = text.find("From ", at + 1)) {
      size_t first = at;
      while (first > from && text[first - 1] == '>') --first;
      if (first < at && first > from && text[first - 1] == '\n') return first;
    }
    return std::string::npos;
  });
}

}  // namespace tidings
