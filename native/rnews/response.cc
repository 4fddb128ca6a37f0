#include "rnews/response.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "system/errors.h"

namespace tidings::rnews {
namespace {

constexpr std::string_view kLineEnd = "\r\n";

size_t leadingNumber(std::string_view text, int base) {
  size_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc())
    throw BadData("it is not HTTP");
  return number;
}

std::optional<std::string> unchunked(std::string_view rest) {
  for (std::string body;;) {
    const size_t lineEnd = rest.find(kLineEnd);
    if (lineEnd == std::string_view::npos) return std::nullopt;
    const size_t size = leadingNumber(rest, 16);
    rest.remove_prefix(lineEnd + kLineEnd.size());
    if (rest.size() < size || rest.size() - size < kLineEnd.size()) return std::nullopt;
    if (size == 0) return body;
    body += rest.substr(0, size);
    rest.remove_prefix(size + kLineEnd.size());
  }
}

std::optional<std::string> bodyAfter(std::string head, std::string_view rest, bool closed) {
  constexpr std::string_view kLength = "\r\ncontent-length: ";
  std::ranges::transform(head, head.begin(), [](unsigned char byte) { return static_cast<char>(std::tolower(byte)); });
  if (head.find("\r\ntransfer-encoding: chunked") != std::string::npos) return unchunked(rest);
  const size_t at = head.find(kLength);
  if (at == std::string::npos && !closed) return std::nullopt;
  const size_t length = at == std::string::npos ? rest.size() : leadingNumber(head.substr(at + kLength.size()), 10);
  if (rest.size() < length) return std::nullopt;
  return std::string(rest.substr(0, length));
}

}  // namespace

std::optional<Response> responseIn(std::string_view bytes, bool closed) {
  constexpr std::string_view kVersion = "HTTP/1.1 ";
  constexpr std::string_view kHeadEnd = "\r\n\r\n";
  const size_t headEnd = bytes.find(kHeadEnd);
  if (headEnd == std::string_view::npos) return std::nullopt;
  if (!bytes.starts_with(kVersion)) throw BadData("it is not HTTP");
  auto body = bodyAfter(std::string(bytes.substr(0, headEnd)), bytes.substr(headEnd + kHeadEnd.size()), closed);
  if (!body) return std::nullopt;
  const std::string_view line = bytes.substr(0, bytes.find(kLineEnd)).substr(kVersion.size());
  return Response{static_cast<int>(leadingNumber(line, 10)), std::string(line), std::move(*body)};
}

}  // namespace tidings::rnews
