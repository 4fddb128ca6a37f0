#include "transfer/apple_mail.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "transfer/stored_forms.h"

namespace tidings {
namespace {

constexpr std::string_view kPlistStart = "<?xml ";
constexpr size_t kPaddedLength = 10;

// Lets go of all up to the end of a property list.
void passPlist(TextScanner& scanner, uint64_t at) {
  for (bool last = false; !last; scanner.advance(at)) {
    const TextScanner::Line line = scanner.line(at);
    last = !line.exists || line.text.find("</plist>") != std::string_view::npos;
    at = line.next;
  }
  scanner.advance(scanner.skipBlankLines(at));
}

}  // namespace

bool takeAppleMail(TextScanner& scanner, Window& window, SplitSink& sink, bool first) {
  const TextScanner::Line count = scanner.line(window.released());
  const uint64_t length = parseNumber(trim(count.text)).value_or(0);
  // Without the property list, a number alone may be anything.
  const bool certain = !first || (count.text.size() == kPaddedLength && count.text.ends_with(' '));
  const uint64_t start = count.next;
  if (length == 0 || !scanner.headersAt(start, true).exists()) return false;
  const size_t held = std::min(length, scanner.most());
  std::string text(window.at(start, held + kPlistStart.size()).substr(0, held + kPlistStart.size()));
  const bool fits = text.size() >= length && std::string_view(text).substr(length) == kPlistStart;
  if (!fits && !certain) return false;

  Remark place{scanner.lineNumberAt(start), std::string(findMessageId(text)), ""};
  if (length > held) {
    sink.tooBig(place);
  } else if (fits || text.size() == length) {
    text.resize(length);
    undoCrlf(text);
    scanner.advance(start + length);
    passPlist(scanner, start + length);
    sink.found({std::move(text), "", place.line, first && !scanner.line(window.released()).exists, false});
    return true;
  } else {
    place.words = "the first line gives the article " + std::to_string(length) + " bytes, but " +
                  (text.size() < length ? "the file ends before that" : "no property list follows them");
    sink.damaged(place, text.size() < length);
  }
  passPlist(scanner, start);
  return true;
}

}  // namespace tidings
