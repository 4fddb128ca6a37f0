#include "article/binaries.h"

#include <algorithm>

#include "article/ascii.h"
#include "article/headers.h"

namespace tidings {
namespace {

// A row of one character, as people draw them, is neither.
bool isVaried(std::string_view line) { return line.find_first_not_of(line[0]) != std::string_view::npos; }

bool isUuencoded(std::string_view line) {
  return line.size() >= 61 && line.size() <= 63 && line[0] == 'M' &&
         std::ranges::all_of(line.substr(0, 61), [](char c) { return c >= ' ' && c <= '`'; }) && isVaried(line);
}

bool isBase64(std::string_view line) {
  return line.size() >= 60 &&
         std::ranges::all_of(line, [](char c) { return isLetter(c) || isDigit(c) || c == '+' || c == '/'; }) &&
         isVaried(line);
}

bool isTextInBase64(std::string_view head) {
  return equalsIgnoringCase(findHeader(head, "Content-Transfer-Encoding"), "base64") &&
         equalsIgnoringCase(findHeader(head, "Content-Type").substr(0, 5), "text/");
}

}  // namespace

Binary findBinary(std::string_view article) {
  auto [head, body] = splitArticle(article);
  const bool text = isTextInBase64(head);
  Binary binary;
  for (bool yenc = false; !body.empty();) {
    std::string_view line = takeUntil(body, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with("=y")) {
      yenc = line.starts_with("=ybegin ") || (yenc && !line.starts_with("=yend"));
    } else if (yenc) {
      binary = {binary.bytes + line.size(), "yEnc"};
    } else if (isUuencoded(line)) {
      binary = {binary.bytes + line.size(), "uuencode"};
    } else if (!text && isBase64(line)) {
      binary = {binary.bytes + line.size(), "base64"};
    }
  }
  return binary;
}

}  // namespace tidings
