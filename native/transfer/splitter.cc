#include "transfer/splitter.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "batch/sniff.h"
#include "transfer/apple_mail.h"
#include "transfer/article_end.h"
#include "transfer/stored_forms.h"

namespace tidings {
namespace {

using Gap = FileHabits::Gap;

constexpr std::string_view kMayBeCut = "this article was taken, but may be cut short: ";

size_t lastBlankLineOf(std::string_view text) {
  if (text.ends_with("\n\r\n")) return 2;
  return text.ends_with("\n\n") ? 1 : 0;
}

class ArticleSplitter {
 public:
  ArticleSplitter(Window& window, uint64_t firstLine, const Limits& limits, const SplitHints& hints, SplitSink& sink)
      : window_(window), scanner_(window, limits, habits_, firstLine), hints_(hints), sink_(sink) {}

  bool run() {
    bool any = false;
    while (takeAppleMail(scanner_, window_, sink_, !any)) any = true;
    for (bool afterGap = any;; afterGap = true) {
      std::optional<Boundary> boundary = findStart(afterGap);
      if (!boundary && !afterGap) return false;
      while (boundary) boundary = takeArticle(*boundary);
      if (const std::string fault = takeFault(); !fault.empty())
        sink_.damaged({scanner_.lineNumberAt(window_.released()), "", fault.substr(2)}, false);
      if (!window_.resume()) return true;
      faultReported_ = false;
    }
  }

 private:
  // A file's first line is forgiven. More text than that is left out, with a remark.
  std::optional<Boundary> findStart(bool afterGap) {
    const uint64_t start = window_.released();
    const uint64_t firstLine = scanner_.lineNumberAt(start);
    Boundary boundary = scanner_.boundaryAt(start, true);
    if (!afterGap && (boundary.kind == Separator::none ? opens(boundary.next) : boundary.next.exists()))
      return boundary;
    if (!afterGap && boundary.kind == Separator::none && isTitled(start)) return scanner_.boundaryAt(start, true);
    uint64_t at = start;
    for (uint64_t weighedUntil = 0; afterGap || at - start <= scanner_.most(); scanner_.advance(at)) {
      const TextScanner::Line line = scanner_.line(at);
      const bool separator = separatorOf(line.text) != Separator::none;
      const uint64_t next = line.next;
      if (!line.exists) break;
      if (separator || (at >= weighedUntil && isUsualFirstHeader(line.text))) {
        boundary = scanner_.boundaryAt(at, false);
        if (boundary.next.couldFollow({}) || (separator && boundary.next.isMessage())) {
          leftOut(firstLine, at > start);
          return boundary;
        }
        weighedUntil = std::max(weighedUntil, boundary.next.body);
      }
      at = next;
    }
    leftOut(firstLine, afterGap && at > start);
    return std::nullopt;
  }

  static bool opens(const HeaderBlock& block) {
    return block.isMessage() || block.has(HeaderBlock::newsgroups | HeaderBlock::id) ||
           (block.reachesEnd && block.has(HeaderBlock::path));
  }

  bool isTitled(uint64_t start) {
    const TextScanner::Line first = scanner_.line(start);
    std::string title = withoutDigits(first.text);
    if (title.empty() || !opens(scanner_.headersAt(scanner_.skipBlankLines(first.next), false))) return false;
    habits_.title = std::move(title);
    if (scanner_.separatorIn(scanner_.line(start).text) != Separator::title) return false;
    habits_.add(Separator::none);
    return true;
  }

  void leftOut(uint64_t line, bool any) {
    if (!any) return;
    const uint64_t count = std::max<uint64_t>(scanner_.lineNumberAt(window_.released()) - line, 1);
    sink_.unsure({line, "",
                  "the text here is part of no whole article, and was left out: " + std::to_string(count) +
                      (count == 1 ? " line" : " lines")});
  }

  // Returns the boundary before the next article, if there is one.
  std::optional<Boundary> takeArticle(const Boundary& opening) {
    learnFrom(opening);
    scanner_.advance(opening.next.start);
    Remark place{scanner_.lineNumberAt(opening.next.start), "", ""};
    ArticleEnd end = findArticleEnd(scanner_, window_, opening.next, habits_, hints_);
    const uint64_t size = end.boundary.at - opening.next.start;
    std::string text(end.tooLong ? "" : window_.at(opening.next.start, size).substr(0, size));
    if (opening.junkLine)
      end.doubts.push_back(
          {place.line - 1, "", "this line lies between a separator and its headers, and was left out"});
    const bool last = end.boundary.atEnd && end.boundary.kind == Separator::none;
    const std::string cut = last && !end.tooLong ? whyCut(opening, text, end, place.line) : "";
    if (end.tooLong || !cut.empty() || !end.doubts.empty()) place.id = end.tooLong ? end.id : findMessageId(text);
    for (const Remark& doubt : end.doubts) sink_.unsure({doubt.line, place.id, doubt.words});
    if (end.tooLong) {
      sink_.tooBig(place);
    } else if (!cut.empty()) {
      sink_.damaged({place.line, place.id, "it is cut short: " + cut + takeFault()}, true);
    } else {
      deliver(opening, std::move(text), end, place.line);
    }
    ++habits_.articles;
    if (opening.next.isNews()) ++habits_.newsArticles;
    if (opening.next.lastHop != 0 && opening.next.lastHop == end.boundary.next.lastHop) {
      ++habits_.sameHop;
      habits_.usualHop = opening.next.lastHop;
    }
    const bool closing = end.boundary.opener == Separator::dot || end.boundary.opener == Separator::reply ||
                         end.boundary.opener == Separator::page || end.boundary.opener == Separator::title ||
                         (end.boundary.opener == Separator::mmdf && !end.boundary.paired);
    if (!last && !(end.boundary.atEnd && closing)) return std::move(end.boundary);
    scanner_.advance(window_.length());
    return std::nullopt;
  }

  void learnFrom(const Boundary& opening) {
    habits_.add(opening.kind);
    habits_.wire =
        opening.kind == Separator::dot && (opening.opener == Separator::dot || opening.opener == Separator::reply);
    if (!habits_.wire) habits_.add(opening.opener == Separator::dot ? Separator::none : opening.opener);
  }

  // For the article that the file ends in. Empty if it seems whole.
  std::string whyCut(const Boundary& opening, std::string_view text, ArticleEnd& end, uint64_t line) {
    const HeaderBlock& headers = opening.next;
    const bool mbox = isFromLine(opening.opener);
    const bool folder = mbox || habits_.articles > 0 || opening.kind == Separator::mmdf;
    const bool lacksLines =
        !end.stated && headers.lines.value_or(0) > end.bodyLines + 1 - (text.ends_with('\n') ? 1 : 0);
    const bool lacksBytes = !end.stated && headers.bytes.value_or(0) > end.boundary.at - headers.body;
    const bool lacksGap = mbox && habits_.gap != Gap::nothing && lastBlankLineOf(text) == 0;
    if (window_.ending().cut) return "the file ends inside it";
    if (habits_.wire) return "the file ends before its closing dot";
    if (opening.paired) return "the file ends before its closing line of Ctrl-A";
    if (end.stated && end.statedInBytes) return {};
    if (folder && !headers.closed) return "the file ends within its headers";
    if (folder && !text.ends_with('\n')) {
      // An editor may have dropped the last newline. In an mbox, that would only take the blank line.
      if (mbox || !end.stated) return "the file ends in the middle of a line";
      end.doubts.push_back({line, "", std::string(kMayBeCut) + "its last line has no end"});
    }
    if (lacksGap && (lacksLines || lacksBytes)) return "the file ends before the length that its headers give";
    if (lacksLines && (folder || !text.ends_with('\n'))) {
      end.doubts.push_back({line, "", std::string(kMayBeCut) + "it has fewer lines than Lines says"});
    } else if (lacksGap && !end.stated && habits_.gap == Gap::blankLine) {
      end.doubts.push_back({line, "", std::string(kMayBeCut) + "it lacks the blank line that ends the others"});
    }
    return {};
  }

  void deliver(const Boundary& opening, std::string text, const ArticleEnd& end, uint64_t line) {
    const bool alone = habits_.articles == 0 && end.boundary.atEnd && !isFromLine(opening.opener);
    text.resize(text.size() - gapAfter(opening, text, end, alone));
    undoCrlf(text);
    if (end.boundary.kind == Separator::dot) undoDotStuffing(text);
    // archive.org quotes nothing, and MMDF has no need to. Nor does a writer that has left a From line as it was.
    const bool quoting = isFromLine(opening.opener) && opening.opener != Separator::number &&
                         opening.kind != Separator::mmdf && !habits_.leavesFromLines;
    bool unquoted = false;
    if (quoting && text.find("From ") != std::string::npos) {
      habits_.leavesFromLines = text.find("\n\nFrom ") != std::string::npos;
      unquoted = !habits_.leavesFromLines && undoFromQuoting(text);
    }
    sink_.found({std::move(text), opening.fromLine, line, alone, unquoted});
  }

  // How many of the last bytes before a boundary are the file's own.
  size_t gapAfter(const Boundary& opening, std::string_view text, const ArticleEnd& end, bool alone) {
    const Boundary& boundary = end.boundary;
    const uint64_t beyondStated = boundary.at - end.stated.value_or(boundary.at);
    const size_t blank = lastBlankLineOf(text);
    const bool mbox = isFromLine(opening.opener) && opening.kind != Separator::mmdf;
    if (boundary.kind == Separator::dot || boundary.kind == Separator::mmdf || boundary.kind == Separator::batch)
      return 0;
    if (alone && opening.kind != Separator::reader) return 0;
    if (blank == 0 && !boundary.atEnd && beyondStated == 0) habits_.gap = Gap::nothing;
    if (end.stated && end.statedInBytes && (beyondStated > 0 || !mbox)) return beyondStated;
    if (blank == 0) return 0;
    const bool counted = end.stated && beyondStated == 0;
    bool own = !counted || (habits_.gap == Gap::blankLine && !boundary.atEnd);
    if (mbox) own = !counted || habits_.gap != Gap::nothing;
    if (!mbox && !isFromLine(boundary.kind) && habits_.gap == Gap::nothing &&
        (boundary.kind == Separator::none || boundary.kind == opening.kind))
      own = false;
    if (own && (mbox || end.stated)) habits_.gap = Gap::blankLine;
    return own ? blank : 0;
  }

  // The stream's own fault goes into the report of the article that it cut, if there is one.
  std::string takeFault() {
    if (std::exchange(faultReported_, true) || window_.ending().fault.empty()) return {};
    return "; " + window_.ending().fault;
  }

  Window& window_;
  FileHabits habits_;
  TextScanner scanner_;
  const SplitHints& hints_;
  SplitSink& sink_;
  bool faultReported_ = false;
};

}  // namespace

bool splitArticles(Window& window, uint64_t firstLine, const Limits& limits, const SplitHints& hints, SplitSink& sink) {
  return ArticleSplitter(window, firstLine, limits, hints, sink).run();
}

bool isPlainlyOneArticle(std::string_view text) {
  if (!startsWithHeader(text) || !text.ends_with('\n') || text.starts_with("Article:")) return false;
  bool inBody = false;
  bool named = false;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    const bool telling = isTellingHeader(line);
    if (inBody ? telling : line == "." || line == ".\r") return false;
    named = named || telling;
    inBody = inBody || line.empty() || line == "\r";
  }
  return named;
}

}  // namespace tidings
