#include "nntp/newsreader.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "article/xref.h"
#include "nntp/column.h"
#include "nntp/work_slice.h"
#include "query/lookup.h"
#include "store/article_stream.h"

namespace tidings {
namespace {

constexpr std::string_view kSyntax = "501 Syntax error";
constexpr std::string_view kNoGroup = "412 No group has been chosen";
constexpr std::string_view kNoCurrent = "420 There is no current article";
constexpr std::string_view kNoNumber = "423 No article has that number";
constexpr std::string_view kNoId = "430 No article has that Message-ID";

// In the order of kReaderCommands.
enum class ReaderVerb : uint8_t {
  group,
  listGroup,
  article,
  head,
  body,
  stat,
  next,
  last,
  over,
  xover,
  hdr,
  xhdr,
  xpat
};

using Words = std::span<const std::string_view>;

// Thrown with the reply to a command that cannot be carried out.
struct Refused {
  std::string_view status;
};

void refuseIf(bool condition, std::string_view status) {
  if (condition) throw Refused{status};  // NOLINT(hicpp-exception-baseclass): it is an answer, not an error
}

bool looksLikeId(Words words) {
  return !words.empty() && words[0].size() > 2 && words[0].starts_with('<') &&
         words[0].find('>') == words[0].size() - 1;
}

uint64_t articleNumberOf(std::string_view word) {
  const std::optional<uint64_t> number = parseNumber(word);
  refuseIf(!number || word.size() > 16, kSyntax);
  return number.value_or(0);
}

NumberRange rangeOf(std::string_view word) {
  const bool open = word.ends_with('-');
  const uint64_t from = articleNumberOf(takeUntil(word, '-'));
  if (!word.empty()) return {from, articleNumberOf(word)};
  return {from, open ? kHighestOnWire : from};
}

// The header lines, and perhaps some of the body.
std::string startOf(ArticleStream& article) {
  std::string start;
  do start += article.read(start.size());
  while (start.size() < article.size() && splitArticle(start).first.size() == start.size());
  return start;
}

class ReaderCommand {
 public:
  ReaderCommand(Store& store, OverviewCache& cache, const Grant& grant, std::string_view site, ReaderPlace& place,
                ReaderReply& reply)
      : store_(store), cache_(cache), grant_(grant), site_(site), place_(place), reply_(reply) {}

  void obey(ReaderVerb verb, Words words) {
    using enum ReaderVerb;
    try {
      if (verb == group || verb == listGroup) {
        verb == group ? chooseGroup(words) : listNumbers(words);
      } else if (verb == next || verb == last) {
        move(verb == next, words);
      } else if (verb == over || verb == xover) {
        tabulate("224 Overview follows", {":overview", "", site_}, words, verb == xover);
      } else if (verb == hdr || verb == xhdr || verb == xpat) {
        listHeader(verb, words);
      } else {
        show(verb, words);
      }
    } catch (const Refused& refused) {
      reply_.line(refused.status);
    }
  }

 private:
  std::string enter(const std::string& name) {
    const std::optional<GroupStatus> found = describeGroup(store_, name);
    refuseIf(!found || !grant_.allows(name), "411 There is no such group");
    const auto [low, high, count] = marksOnWire(found.value_or(GroupStatus{}));
    place_ = {name, count > 0 ? low : 0};
    return "211 " + std::to_string(count) + " " + std::to_string(low) + " " + std::to_string(high) + " " + name;
  }

  void chooseGroup(Words words) {
    refuseIf(words.size() != 1, kSyntax);
    reply_.line(enter(std::string(words[0])));
  }

  void listNumbers(Words words) {
    refuseIf(words.size() > 2, kSyntax);
    const NumberRange range = rangeOf(words.size() == 2 ? words[1] : "1-");
    const std::string name(words.empty() ? place_.group : words[0]);
    refuseIf(name.empty(), kNoGroup);
    reply_.begin(enter(name));
    sendNumbers(reply_, store_, grant_, name, range);
  }

  uint64_t sequenceAt(uint64_t number) {
    return number > kHighestOnWire ? 0 : findArticle(store_, place_.group, number).value_or(0);
  }

  void show(ReaderVerb verb, Words words) {
    refuseIf(words.size() > 1, kSyntax);
    if (looksLikeId(words)) {
      sendArticle(verb, findArticle(store_, words[0]).value_or(0), 0, kNoId);
      return;
    }
    const uint64_t number = words.empty() ? place_.number : articleNumberOf(words[0]);
    refuseIf(place_.group.empty(), kNoGroup);
    sendArticle(verb, sequenceAt(number), number, words.empty() ? kNoCurrent : kNoNumber);
  }

  // 0 if there is none.
  uint64_t numberBeside(uint64_t number, bool forward) {
    return store_.read([&](const ReadView& view) -> uint64_t {
      const auto id = view.groups().findActive(place_.group);
      if (!id) return 0;
      const GroupIndex& index = view.groups()[*id].articles;
      const std::vector<uint64_t> near = forward ? index.from(number + 1, 1) : index.before(number, 1);
      return near.empty() ? 0 : near.front();
    });
  }

  bool isHidden(uint64_t number) {
    if (!grant_.judgesEachArticleIn(place_.group)) return false;
    ArticleStream article(store_, sequenceAt(number));
    return article.found() && !grant_.shows(startOf(article));
  }

  void move(bool forward, Words words) {
    refuseIf(!words.empty(), kSyntax);
    refuseIf(place_.group.empty(), kNoGroup);
    refuseIf(place_.number == 0, kNoCurrent);
    uint64_t number = numberBeside(place_.number, forward);
    while (number != 0 && isHidden(number)) {
      reply_.checkWanted();
      number = numberBeside(number, forward);
    }
    sendArticle(ReaderVerb::stat, sequenceAt(number), number,
                forward ? "421 This is the last article" : "422 This is the first article");
  }

  // `number` is 0 for an article that was asked for by its ID.
  void sendArticle(ReaderVerb verb, uint64_t sequence, uint64_t number, std::string_view ifMissing) {
    ArticleStream article(store_, sequence);
    refuseIf(!article.found(), ifMissing);
    std::string start = startOf(article);
    const uint64_t startBytes = start.size();
    refuseIf(!grant_.shows(start), ifMissing);
    grant_.hideLinks(start);
    renameXref(start, site_);
    if (verb != ReaderVerb::stat && article.holdsNul()) {
      reply_.line(std::string(ifMissing.substr(0, 4)) + "That article holds a NUL byte, which NNTP cannot carry");
      return;
    }
    if (number != 0) place_.number = number;
    const int code = 220 + static_cast<int>(verb) - static_cast<int>(ReaderVerb::article);
    const std::string status =
        std::to_string(code) + " " + std::to_string(number) + " " + std::string(findMessageId(start));
    if (verb == ReaderVerb::stat) {
      reply_.line(status);
      return;
    }
    reply_.begin(status);
    const auto [head, body] = splitArticle(start);
    if (verb != ReaderVerb::body) reply_.addText(head);
    reply_.endText();
    if (verb == ReaderVerb::head) return;
    if (verb == ReaderVerb::article) reply_.addLines("\r\n");
    reply_.addText(body);
    for (uint64_t at = startBytes; at < article.size(); at += ArticleStream::kPieceBytes)
      reply_.addText(article.read(at));
    reply_.endText();
  }

  void listHeader(ReaderVerb verb, Words words) {
    const bool search = verb == ReaderVerb::xpat;
    refuseIf(words.size() < (search ? 3 : 1), kSyntax);
    Column column{std::string(words[0]), "", site_};
    const bool counted = equalsIgnoringCase(column.field, ":bytes") || equalsIgnoringCase(column.field, ":lines");
    refuseIf(column.field.starts_with(':') && !counted, "503 There is no such metadata item");
    for (size_t i = 2; search && i < words.size(); ++i) column.wildmat.append(i > 2 ? " " : "").append(words[i]);
    const bool old = verb != ReaderVerb::hdr;
    tabulate(old ? "221 Headers follow" : "225 Headers follow", column, search ? words.subspan(1, 1) : words.subspan(1),
             old);
  }

  // The `old` forms give an empty list for an empty range, and name an article by its ID if it was asked for so.
  void tabulate(std::string_view status, const Column& column, Words words, bool old) {
    refuseIf(words.size() > 1, kSyntax);
    reply_.begin(status);
    if (looksLikeId(words)) {
      const Fetched fetched = fetchArticle(store_, words[0]);
      refuseIf(fetched.status != Fetched::Status::found || !grant_.shows(fetched.bytes), kNoId);
      std::string line = lineOf(grant_, 0, fetched.bytes, column);
      if (old && column.field != ":overview" && !line.empty()) line.replace(0, 1, findMessageId(fetched.bytes));
      reply_.addLines(line);
      return;
    }
    const NumberRange range = words.empty() ? NumberRange{place_.number, place_.number} : rangeOf(words[0]);
    refuseIf(place_.group.empty(), kNoGroup);
    sendColumn(reply_, store_, cache_, grant_, place_.group, range, column);
    refuseIf(reply_.empty() && words.empty(), kNoCurrent);
    refuseIf(reply_.empty() && !old, kNoNumber);
  }

  Store& store_;
  OverviewCache& cache_;
  const Grant& grant_;
  const std::string_view site_;
  ReaderPlace& place_;
  ReaderReply& reply_;
};

// Returns whether a whole line has come before `end`. Replies to commands that came together go out together.
bool awaitCommand(Wire& wire, SteadyTime end) {
  for (;;) {
    if (wire.in.atLongLine()) return false;
    const bool here = wire.in.peekLine().has_value();
    if (!here) wire.send(0);
    const auto left = std::chrono::ceil<Wire::Duration>(end - steadyNow());
    if (left.count() <= 0) return false;
    if (here) return true;
    if (!wire.awaitMore(left)) return false;
  }
}

}  // namespace

void serveReader(Store& store, OverviewCache& cache, Wire& wire, ReaderPlace& place, std::atomic<bool>& recalled,
                 const Grant& grant, std::string_view site) {
  if (!grant.allows(place.group)) place = {};
  const SteadyTime end = steadyNow() + kLongestSlice;
  std::vector<std::string_view> words;
  std::string line;
  while (!recalled.exchange(false)) {
    line = wire.in.peekLine().value_or("");
    std::string_view rest = line;
    const auto* named = std::ranges::find_if(kReaderCommands, std::bind_front(equalsIgnoringCase, takeWord(rest)));
    if (named == kReaderCommands.end()) break;
    wire.in.dropLine();
    words.clear();
    for (std::string_view word; !(word = takeWord(rest)).empty();) words.push_back(word);
    const auto verb = static_cast<ReaderVerb>(named - kReaderCommands.begin());
    if (verb == ReaderVerb::listGroup || verb >= ReaderVerb::over) wire.send(0);  // a list may take long
    ReaderReply::add(
        wire, [&](ReaderReply& reply) { ReaderCommand(store, cache, grant, site, place, reply).obey(verb, words); });
    if (!awaitCommand(wire, end) || !store.failure().empty()) break;
  }
  wire.send(0);
}

}  // namespace tidings
