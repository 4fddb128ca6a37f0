#include "article/header_text.h"

#include <iconv.h>
#include <openssl/evp.h>

#include <memory>
#include <vector>

#include "article/ascii.h"

namespace tidings {
namespace {

constexpr size_t kMostConversions = 64;  // in one header, since each may load a library

struct EncodedWord {
  std::string charset;
  std::string bytes;
  size_t length = 0;  // as it is written
};

std::string fromQEncoding(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '=' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      bytes += static_cast<char>(byte);
      i += 2;
    } else {
      bytes += text[i] == '_' ? ' ' : text[i];
    }
  }
  return bytes;
}

std::optional<std::string> fromBEncoding(std::string_view text) {
  text = text.substr(0, text.find('='));
  std::vector<unsigned char> padded(text.begin(), text.end());
  padded.resize((padded.size() + 3) / 4 * 4, 'A');
  std::string bytes(padded.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), padded.data(), static_cast<int>(padded.size())) <
      0)
    return std::nullopt;
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

// The one at the start of `text`. RFC 2231 lets a language follow the charset, after a star.
std::optional<EncodedWord> encodedWordAt(std::string_view text) {
  if (!text.starts_with("=?")) return std::nullopt;
  std::string_view rest = text.substr(2);
  std::string_view label = takeUntil(rest, '?');
  const std::string encoding = lowered(takeUntil(rest, '?'));
  const std::string_view encoded = takeUntil(rest, '?');
  if (!rest.starts_with('=') || (encoding != "q" && encoding != "b")) return std::nullopt;
  auto bytes = encoding == "q" ? fromQEncoding(encoded) : fromBEncoding(encoded);
  if (!bytes) return std::nullopt;
  return EncodedWord{lowered(takeUntil(label, '*')), std::move(*bytes), text.size() - rest.size() + 1};
}

std::string inUtf8(const std::string& charset, std::string bytes) {
  iconv_t opened = iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) return bytes;
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text(4 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  if (iconv(converter.get(), &from, &unread, &to, &room) == SIZE_MAX) return bytes;
  iconv(converter.get(), nullptr, nullptr, &to, &room);
  text.resize(text.size() - room);
  return text;
}

std::string unfolded(std::string_view value) {
  std::string line;
  while (!value.empty()) {
    const std::string_view part = trim(takeUntil(value, '\n'));
    if (!part.empty()) line.append(line.empty() ? "" : " ").append(part);
  }
  return line;
}

}  // namespace

std::string readableText(std::string_view value) {
  const std::string line = unfolded(value);
  std::string text;
  size_t conversions = 0;
  for (std::string_view rest = line; !rest.empty();) {
    std::optional<EncodedWord> word = encodedWordAt(rest);
    if (!word) {
      text += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    const bool converts = word->charset != "utf-8" && ++conversions <= kMostConversions;
    text += converts ? inUtf8(word->charset, std::move(word->bytes)) : word->bytes;
    rest.remove_prefix(word->length);
    if (encodedWordAt(trim(rest))) rest = trim(rest);  // blanks between two encoded words do not count
  }
  return text;
}

}  // namespace tidings
