// The lines that programs put between saved articles. Any of them may also be mere text in a body.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidings {

enum class Separator : uint8_t {
  none,
  mail,        // From ann@example.org Tue Mar  6 09:00:00 2001
  quotedMail,  // the same after a >
  number,      // From -4410938271650023817, as at archive.org
  bareFrom,    // From, with at most one word
  reader,      // Article 31 of rec.gardens:
  mmdf,        // four Ctrl-A
  dot,         // the end of an article in NNTP
  reply,       // 220 31 <id>, which NNTP sends before one
  batch,       // #! rnews 1234
  page,        // a form feed
  title,       // any other line that a file has shown to be its separator
};

// `line` is without its end. Never `title`.
Separator separatorOf(std::string_view line);

constexpr bool isFromLine(Separator kind) { return kind >= Separator::mail && kind <= Separator::bareFrom; }

// Whether people often quote a message together with such a line.
constexpr bool isOftenQuoted(Separator kind) {
  return kind != Separator::number && kind != Separator::bareFrom && kind != Separator::mmdf && kind != Separator::dot;
}

// The time in a From line, unless it is only a filler from before there was news.
std::optional<int64_t> dateInSeparator(std::string_view line);

}  // namespace tidings
