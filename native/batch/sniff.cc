#include "batch/sniff.h"

#include <array>

#include "article/ascii.h"

namespace tidings {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view magic;
  std::string_view name;
};

constexpr std::array kForeign = {
    Signature{0, "PK\3\4", "a zip archive, which \"tidings import\" reads"},
    Signature{0, "7z\xBC\xAF", "a 7-Zip archive; unpack it and send the batches inside"},
    Signature{0, "Rar!\x1A", "a RAR archive; unpack it and send the batches inside"},
    Signature{257, "ustar", "a tar archive, which \"tidings import\" reads"},
    Signature{0, "#! c7unbatch", "a c7unbatch (7-bit encoded) batch; ask the sender for cunbatch or gzip"},
    Signature{0, "\xFF\xFE", "UTF-16 text; save it as UTF-8 or ASCII"},
    Signature{0, "\xFE\xFF", "UTF-16 text; save it as UTF-8 or ASCII"},
    Signature{0, "From ", "an mbox mail folder, which \"tidings import\" reads"},
    Signature{0, "%PDF-", "a PDF document"},
    Signature{0, "<", "HTML or XML, perhaps an error page saved in place of the batch"},
    Signature{0, "{", "JSON, perhaps an error reply saved in place of the batch"},
};

}  // namespace

Compression compressionOf(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::gzip;
  if (start.starts_with("\x1F\x9D")) return Compression::compress;
  if (start.size() > 3 && start.starts_with("BZh") && isDigit(start[3])) return Compression::bzip2;
  if (start.starts_with("\xFD\x37zXZ\0"sv)) return Compression::xz;
  if (start.starts_with("\x28\xB5\x2F\xFD")) return Compression::zstd;
  // A frame to be skipped, such as pzstd begins with.
  if (start.size() > 3 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18") return Compression::zstd;
  return Compression::none;
}

size_t wrapperLineLength(std::string_view start) {
  const size_t end = start.substr(0, kSniffBytes).find('\n');
  if (end == std::string_view::npos || !start.starts_with("#!")) return 0;
  const std::string_view name = trim(start.substr(2, end - 2));
  return name == "cunbatch" || name == "gunbatch" || name == "bunbatch" ? end + 1 : 0;
}

std::string_view foreignFormat(std::string_view start) {
  for (const Signature& signature : kForeign) {
    if (start.size() < signature.offset || !start.substr(signature.offset).starts_with(signature.magic)) continue;
    // Text may say "ustar" anywhere, but only a tar header has NUL bytes before it.
    if (signature.offset == 0 || start[signature.offset - 1] == '\0') return signature.name;
  }
  return {};
}

bool mayHideNews(std::string_view start) {
  return !foreignFormat(start).empty() && !start.starts_with('<') && !start.starts_with('{') && !start.starts_with('%');
}

bool startsWithHeader(std::string_view start) {
  start = start.substr(0, kSniffBytes);
  size_t length = 0;
  for (const char c : start) {
    if (!isLetter(c) && !isDigit(c) && c != '-' && c != '_' && c != '.') break;
    ++length;
  }
  return length > 0 && start.substr(length).starts_with(':');
}

}  // namespace tidings
