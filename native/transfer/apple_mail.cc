#include "transfer/apple_mail.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "transfer/stored_forms.h"

namespace tidings {
namespace {

constexpr std::string_view kPlistStart = "<?xml ";
constexpr size_t kPaddedLength = 10;

size_t plistIn(std::string_view text) {
  const size_t root = text.find("\n<plist");
  const size_t start = root == std::string_view::npos ? root : text.rfind("\n<?xml ", root);
  return start == std::string_view::npos ? start : start + 1;
}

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
  // An editor may have changed the message's length, and CRLF may even have doubled it.
  const size_t held = std::min((2 * std::min(length, scanner.most())) + 1024, scanner.most());
  const std::string_view ahead = window.at(start, held).substr(0, held);
  size_t size = length;
  if (ahead.size() != length && !ahead.substr(std::min(size, ahead.size())).starts_with(kPlistStart))
    size = plistIn(ahead);
  if (size == std::string_view::npos && !certain) return false;

  const bool endsEarly = ahead.size() < length;
  std::string text(ahead.substr(0, size));
  Remark place{0, std::string(findMessageId(text)),
               "the first line gives the article " + std::to_string(length) + " bytes, but "};
  place.line = scanner.lineNumberAt(start);
  if (size != std::string_view::npos) {
    undoCrlf(text);
    if (size != length && text.size() != length) {
      place.words += "it was taken to end where the property list begins";
      sink.unsure(place);
    }
    passPlist(scanner, start + size);
    sink.found({std::move(text), "", place.line, first && !scanner.line(window.released()).exists, false});
    return true;
  }
  place.words += endsEarly ? "the file ends before that" : "no property list follows them";
  if (length >= held && ahead.size() == held) {
    sink.tooBig(place);
  } else {
    sink.damaged(place, endsEarly);
  }
  passPlist(scanner, start);
  return true;
}

}  // namespace tidings
