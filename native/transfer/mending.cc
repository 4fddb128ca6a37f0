#include "transfer/mending.h"

#include <ctime>

#include "article/ascii.h"
#include "article/date.h"
#include "article/headers.h"
#include "article/lists.h"
#include "article/message_id.h"
#include "system/siphash.h"
#include "transfer/separators.h"

namespace tidings {
namespace {

bool isIdByte(char c) { return c > ' ' && c < 127 && c != '<' && c != '>'; }

std::string idFrom(std::string_view given, std::string_view article) {
  if (given.starts_with('<') && given.ends_with('>')) given = given.substr(1, given.size() - 2);
  if (given.empty() || given.size() > 200 || !std::ranges::all_of(given, isIdByte)) {
    const Hash128 hash = siphash({}, article);
    return "<" + std::to_string(hash.high) + "." + std::to_string(hash.low) + "@import.invalid>";
  }
  const std::string id(given);
  if (const size_t at = id.find('@'); at != std::string::npos && at > 0 && !id.ends_with('@')) return "<" + id + ">";
  const size_t dot = id.rfind('.');
  if (dot != std::string::npos && dot > 0 && parseNumber(id.substr(dot + 1)))
    return "<" + id.substr(dot + 1) + "@" + id.substr(0, dot) + ".UUCP>";
  return "<" + id + "@import.invalid>";
}

// site!user is user@site.UUCP.
std::string addressFrom(const std::string& path) {
  const size_t last = path.rfind('!');
  if (last == std::string::npos || last == 0) return path.empty() ? "unknown@import.invalid" : path;
  const size_t site = path.rfind('!', last - 1) + 1;
  return path.substr(last + 1) + "@" + path.substr(site, last - site) + ".UUCP";
}

// Deja News put "#2/3" after the ID on each part of a long article. The first part keeps the ID, which replies name.
std::string idBeforeSuffix(std::string_view given) {
  const size_t end = given.find('>');
  if (end == std::string_view::npos || !isMessageId(given.substr(0, end + 1))) return {};
  std::string id(given.substr(0, end + 1));
  std::string_view suffix = trim(given.substr(end + 1));
  const uint64_t part = suffix.starts_with('#') ? parseNumber(takeUntil(suffix, '/').substr(1)).value_or(1) : 1;
  if (part > 1) id.insert(1, "part" + std::to_string(part) + ".");
  return isMessageId(id) ? id : "";
}

// Its first line only; empty if there is none.
std::string headerIn(std::string_view article, std::string_view name) {
  std::string_view value = findHeader(article, name);
  return std::string(trim(takeUntil(value, '\n')));
}

std::string otherDateIn(std::string_view article) {
  for (const char* name :
       {"Posted", "NNTP-Posting-Date", "X-Google-ArrivalTime", "Date-Received", "Received", "X-Original-Date"}) {
    if (std::string date = headerIn(article, name); parseDate(date)) return date;
  }
  return {};
}

std::string asDateHeader(int64_t seconds) {
  const auto time = static_cast<time_t>(seconds);
  std::tm parts{};
  std::string text(40, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&time, &parts)));
  return text;
}

// A line that is no header continues the header before it, if more headers follow or it is the last line of all.
// More such lines at the end would be a body that has lost its empty line.
bool indentStrayLines(std::string& text) {
  const std::string_view head = splitArticle(text).first;
  std::string mended;
  std::string_view name;
  size_t strays = 0;  // since the last header
  for (std::string_view rest = head; !rest.empty();) {
    const std::string_view line = takeUntil(rest, '\n');
    const size_t nameEnd = line.find_first_of(": \t\r");
    if (nameEnd != std::string_view::npos && nameEnd > 0 && line[nameEnd] == ':') {
      name = line.substr(0, nameEnd);
      strays = 0;
    } else if (!line.empty() && !isBlank(line[0])) {
      ++strays;
      mended += ' ';
    }
    mended.append(line).push_back('\n');
  }
  const bool wraps = !equalsIgnoringCase(name, "Message-ID") && !equalsIgnoringCase(name, "Date") &&
                     !equalsIgnoringCase(name, "Lines") && !equalsIgnoringCase(name, "Newsgroups");
  if (mended.size() <= head.size() + (head.ends_with('\n') ? 0 : 1)) return false;
  if (strays > (wraps && head.size() < text.size() ? 1U : 0U)) return false;
  text.replace(0, head.size(), mended);
  return true;
}

// Headers of that name keep their places under another name: all of them, or those that differ from the first.
bool setAside(std::string& text, std::string_view name, bool keepFirst) {
  const std::string_view first = findHeader(text, name);
  std::string renamed;
  size_t done = 0;
  for (const auto& [found, value] : listHeaders(text)) {
    if (!equalsIgnoringCase(found, name) || (keepFirst && value == first)) continue;
    const auto at = static_cast<size_t>(found.data() - text.data());
    renamed.append(text, done, at - done).append("X-Original-");
    done = at;
  }
  if (renamed.empty()) return false;
  text.replace(0, done, renamed);
  return true;
}

class Mender {
 public:
  Mender(std::string& text, const MendHints& hints) : text_(text), hints_(hints) {}

  Mends run() {
    if (indentStrayLines(text_)) note(Mend::unindented);
    for (const char* name :
         {"Message-ID", "Newsgroups", "Path", "From", "Date", "Subject", "Control", "Supersedes", "Injection-Date"}) {
      if (setAside(text_, name, true)) note(Mend::repeated);
    }
    const std::string id = headerIn(text_, "Message-ID");
    const std::string plain = idBeforeSuffix(id);
    const std::string usable = plain.empty() ? idFrom(id.empty() ? headerIn(text_, "Article-I.D.") : id, text_) : plain;
    supplySenders();
    if (findHeader(text_, "Subject").data() == nullptr) supply(Mend::subject, "Subject", headerIn(text_, "Title"));
    if (usable != findHeader(text_, "Message-ID"))
      supply(plain.empty() ? Mend::messageId : Mend::idSuffix, "Message-ID", usable);
    if (!parseDate(findHeader(text_, "Date"))) supplyDate();
    std::vector<std::string_view> groups;
    splitNewsgroups(findHeader(text_, "Newsgroups"), groups);
    if (groups.empty() && !hints_.groups.empty()) supply(Mend::group, "Newsgroups", std::string(hints_.groups));
    text_.insert(0, added_);
    return mends_;
  }

 private:
  void note(Mend mend) { mends_.set(static_cast<size_t>(mend)); }

  void supply(Mend mend, const std::string& name, const std::string& value) {
    setAside(text_, name, false);
    added_ += name + ": " + value + "\n";
    note(mend);
  }

  void supplySenders() {
    const std::string from = headerIn(text_, "From");
    const std::string path = headerIn(text_, "Path");
    if (path.empty()) {
      supply(Mend::path, "Path",
             from.find('!') == std::string::npos ? "not-for-mail" : from.substr(0, from.find_first_of(" \t")));
    }
    if (from.empty()) supply(Mend::from, "From", addressFrom(path));
  }

  void supplyDate() {
    if (const std::string date = otherDateIn(text_); !date.empty()) {
      supply(Mend::date, "Date", date);
    } else if (const auto seconds = dateInSeparator(hints_.fromLine)) {
      supply(Mend::separatorDate, "Date", asDateHeader(*seconds));
    }
  }

  std::string& text_;
  const MendHints& hints_;
  std::string added_;
  Mends mends_;
};

}  // namespace

Mends mendHeaders(std::string& text, const MendHints& hints) { return Mender(text, hints).run(); }

}  // namespace tidings
