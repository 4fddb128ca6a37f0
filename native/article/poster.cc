#include "article/poster.h"

#include "article/ascii.h"

namespace tidings {
namespace {

// Removes and returns what comes before the first of `stops` that is in neither quotes nor a comment. The stop stays.
std::string_view takeUntilPlain(std::string_view& text, std::string_view stops) {
  size_t end = 0;
  size_t depth = 0;
  for (bool inQuotes = false; end < text.size(); ++end) {
    const char c = text[end];
    if (!inQuotes && depth == 0 && stops.find(c) != std::string_view::npos) break;
    if (c == '\\') ++end;
    if (c == '"' && depth == 0) inQuotes = !inQuotes;
    if (c == '(' && !inQuotes) ++depth;
    if (c == ')' && depth > 0) --depth;
  }
  const std::string_view head = text.substr(0, end);
  text.remove_prefix(head.size());
  return head;
}

// The first text that is not a comment, up to the next comment.
std::string_view withoutComments(std::string_view text) {
  text = trim(text);
  for (size_t depth = 0; !text.empty() && (depth > 0 || text.front() == '('); text = trim(text.substr(1))) {
    if (text.front() == '(') ++depth;
    if (text.front() == ')') --depth;
  }
  return trim(takeUntilPlain(text, "("));
}

// RFC 5536 section 3.2.8.
std::string_view injectionParameter(std::string_view article, std::string_view name) {
  std::string_view rest = findHeader(article, "Injection-Info");
  for (takeUntilPlain(rest, ";"); !rest.empty();) {
    rest.remove_prefix(1);
    std::string_view value = takeUntilPlain(rest, ";");
    if (!equalsIgnoringCase(withoutComments(takeUntil(value, '=')), name)) continue;
    value = withoutComments(value);
    return value.size() >= 2 && value.front() == '"' && value.back() == '"' ? value.substr(1, value.size() - 2) : value;
  }
  return {};
}

}  // namespace

std::string_view addressIn(std::string_view from) {
  const std::string_view before = takeUntilPlain(from, "<");
  if (from.empty()) return withoutComments(before);
  from.remove_prefix(1);
  return trim(takeUntil(from, '>'));
}

std::string_view postingAccount(std::string_view article) { return injectionParameter(article, "posting-account"); }

std::string_view postingHost(std::string_view article) {
  const std::string_view host = injectionParameter(article, "posting-host");
  return host.empty() ? withoutComments(findHeader(article, "NNTP-Posting-Host")) : host;
}

std::string_view injectingSite(std::string_view article, const Headers& headers) {
  std::string_view info = findHeader(article, "Injection-Info");
  std::string_view site = withoutComments(takeUntilPlain(info, ";"));
  if (!site.empty()) return site;
  for (std::string_view path = headers[Field::path];;) {
    const std::string_view entry = trim(takeUntil(path, '!'));
    if (path.empty() || equalsIgnoringCase(entry.substr(0, 7), ".POSTED")) return site;
    if (!entry.empty() && entry.front() != '.') site = entry;
  }
}

}  // namespace tidings
