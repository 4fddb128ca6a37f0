#include "article/post_syntax.h"

#include <array>
#include <set>

#include "article/ascii.h"
#include "article/date.h"
#include "article/headers.h"

namespace tidings {
namespace {

// RFC 5322 section 3.6, RFC 5536 sections 3 and 3.2, and RFC 8315 section 2.
constexpr auto kOnlyOnce = std::to_array<std::string_view>(
    {"approved", "archive",      "bcc",        "cancel-key",  "cancel-lock",  "cc",          "control",
     "date",     "distribution", "expires",    "followup-to", "from",         "in-reply-to", "injection-date",
     "keywords", "lines",        "message-id", "newsgroups",  "organization", "path",        "references",
     "reply-to", "sender",       "subject",    "summary",     "supersedes",   "to",          "user-agent"});

bool isVisible(char c) { return c > ' ' && c < 127; }

bool isAtom(std::string_view text) {
  constexpr std::string_view kSpecials = "()<>[]:;@\\,.\"";
  return !text.empty() && std::ranges::all_of(text, isVisible) &&
         text.find_first_of(kSpecials) == std::string_view::npos;
}

bool isDotAtom(std::string_view text) {
  if (text.ends_with('.')) return false;
  while (isAtom(text.substr(0, text.find('.')))) {
    takeUntil(text, '.');
    if (text.empty()) return true;
  }
  return false;
}

bool isBracketed(std::string_view text) {
  return text.starts_with('<') && text.ends_with('>') && isLeftAtRight(text.substr(1, text.size() - 2));
}

// A comment becomes a blank, and a quoted string a letter. Empty if one is not closed.
std::string withoutCommentsOrQuotes(std::string_view text) {
  std::string plain;
  size_t depth = 0;
  bool inQuotes = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && (inQuotes || depth > 0)) {
      ++i;
    } else if (c == '"' && depth == 0) {
      inQuotes = !inQuotes;
      if (inQuotes) plain += 'q';
    } else if (!inQuotes && (c == '(' || (c == ')' && depth > 0))) {
      depth = c == '(' ? depth + 1 : depth - 1;
      plain += ' ';
    } else if (!inQuotes && depth == 0) {
      plain += c;
    }
  }
  return inQuotes || depth > 0 ? "" : plain;
}

// A name may have dots and bytes beyond ASCII, as many people's do.
bool isMailbox(std::string_view text) {
  const size_t open = text.find('<');
  if (open == std::string_view::npos) return isLeftAtRight(text);
  return text.find_first_of(")>[]:;@\\") > open && isBracketed(text.substr(open));
}

bool isMailboxList(std::string_view value) {
  const std::string plain = withoutCommentsOrQuotes(value);
  for (std::string_view rest = plain; isMailbox(trim(takeUntil(rest, ',')));) {
    if (rest.empty()) return true;
  }
  return false;
}

// Day, month, year, time and zone, in that order. A day of the week may come first.
bool isMailDate(std::string_view value) {
  const std::string plain = withoutCommentsOrQuotes(value);
  std::string_view rest = plain;
  if (rest.find(',') != std::string_view::npos) takeUntil(rest, ',');
  return parseDate(value) && parseNumber(takeWord(rest)) && takeWord(rest).size() == 3 && parseNumber(takeWord(rest)) &&
         takeWord(rest).find(':') == 2 && !takeWord(rest).empty();
}

std::string flawInValue(std::string_view name, std::string_view value) {
  if ((name == "message-id" || name == "supersedes") && !isBracketed(value))
    return "is not <left@right>, with single dots and no other special characters";
  if (name == "from" && !isMailboxList(value)) return "is not like Ann <ann@example.org>";
  if ((name == "date" || name == "injection-date" || name == "expires") && !isMailDate(value))
    return "is not a date like Mon, 2 Mar 2026 14:30:00 +0100";
  return {};
}

bool hasBlankLine(std::string_view folded) {
  do {
    if (trim(takeUntil(folded, '\n')).empty()) return true;
  } while (!folded.empty());
  return false;
}

}  // namespace

bool isLeftAtRight(std::string_view text) {
  if (!isDotAtom(takeUntil(text, '@'))) return false;
  if (!text.starts_with('[')) return isDotAtom(text);
  return std::ranges::all_of(text, isVisible) && text.find_first_of("[]\\>", 1) == text.size() - 1 &&
         text.ends_with(']');
}

std::string syntaxFlawIn(std::string_view head) {
  // Mail software takes one for a line's end, and so would see headers that were not checked here.
  if (splitArticle(head).first.find('\r') != std::string_view::npos) return "a header has a carriage return within it";
  std::set<std::string> seen;
  for (const auto& [name, value] : listHeaders(head)) {
    const std::string key = lowered(name);
    const std::string header = "its " + std::string(name.substr(0, 80)) + " header ";
    const std::string_view afterColon = head.substr(static_cast<size_t>(name.data() - head.data()) + name.size() + 1);
    if (!std::ranges::all_of(name, isVisible)) return "the name of a header is not plain ASCII: " + quoted(name);
    if (value.empty()) return header + "is empty";
    if (!afterColon.starts_with(' ')) return header + "has no blank after the colon";
    if (hasBlankLine(value)) return header + "has a line of nothing but blanks";
    if (std::ranges::find(kOnlyOnce, key) != kOnlyOnce.end() && !seen.insert(key).second) return header + "comes twice";
    if (const std::string flaw = flawInValue(key, value); !flaw.empty())
      return std::string(header).append(quoted(value)).append(" ").append(flaw);
  }
  return {};
}

}  // namespace tidings
