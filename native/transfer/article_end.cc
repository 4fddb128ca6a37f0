#include "transfer/article_end.h"

#include "article/ascii.h"
#include "article/headers.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

constexpr uint64_t kMostLinesNamed = 11;

bool introducesQuotation(std::string_view line) {
  line = trim(line);
  return line.size() > 1 && line.back() == ':' && isLetter(line[line.size() - 2]);
}

bool isRuledLine(std::string_view line) {
  return line.size() >= 3 && line.size() < 100 && !isBlank(line[0]) && std::ranges::none_of(line, isLetter);
}

class EndFinder {
 public:
  EndFinder(TextScanner& scanner, Window& window, const HeaderBlock& headers, FileHabits& habits,
            const SplitHints& hints)
      : scanner_(scanner), window_(window), headers_(headers), habits_(habits), hints_(hints) {}

  ArticleEnd run() {
    stated_ = scanner_.statedEnd(headers_);
    if (habits_.articles == 0) learnFromFirstArticle();
    if (stated_ && !believable(*stated_)) stated_.reset();
    if (!stated_ || stated_->holdsHeaders) scanBody();
    if (stated_) takeStatedEnd(*stated_);
    reportKept();
    return std::move(end_);
  }

 private:
  // A file that starts with headers shows its separator only at the end of its first article.
  void learnFromFirstArticle() {
    if (!habits_.uses(Separator::none) && !habits_.uses(Separator::reply)) return;
    if (const auto dot = scanner_.closingDot(headers_)) {
      const TextScanner::Line line = scanner_.line(*dot);
      if (!stated_ || stated_->boundary.at == *dot || (line.crlf && stated_->end == line.next)) {
        habits_.wire = true;
        habits_.separators.reset();
        habits_.add(Separator::dot);
        stated_ = scanner_.statedEnd(headers_);
      }
    }
    if (!stated_ && !habits_.wire && habits_.title.empty() && headers_.lines) learnRuledLine(*headers_.lines);
  }

  void learnRuledLine(uint64_t lines) {
    uint64_t at = headers_.body;
    for (; lines > 0 && at - headers_.start < scanner_.most() && scanner_.line(at).exists; --lines)
      at = scanner_.line(at).next;
    at = scanner_.skipBlankLines(at);
    if (!isRuledLine(scanner_.line(at).text)) return;
    habits_.title = withoutDigits(scanner_.line(at).text);
    stated_ = scanner_.statedEnd(headers_);
    if (!stated_) habits_.title.clear();
    if (stated_) doubt(at, "this line lies past the Lines of the article before it, so it was taken as a separator");
  }

  // A length that is too small can end at a quotation by chance.
  bool believable(const StatedEnd& stated) {
    const Boundary& boundary = stated.boundary;
    if (habits_.uses(boundary.kind) || !boundary.next.closed || !isOftenQuoted(boundary.kind)) return true;
    if (boundary.kind == Separator::none && !boundary.next.givesLength()) return false;
    return habits_.uses(Separator::none) || !boundary.next.givesLength() || scanner_.statedEnd(boundary.next) ||
           (boundary.kind != Separator::none && boundary.kind != Separator::quotedMail);
  }

  bool startsOddly(const HeaderBlock& next) {
    return habits_.gap == FileHabits::Gap::nothing && !isUsualFirstHeader(scanner_.line(next.start).text) &&
           isUsualFirstHeader(scanner_.line(headers_.start).text);
  }

  void takeStatedEnd(StatedEnd& stated) {
    const Boundary& boundary = stated.boundary;
    if (boundary.kind == Separator::none && boundary.next.closed && !habits_.uses(Separator::none))
      doubtSplit(boundary.at, "they have no separator before them, but the Lines header before them ends here");
    if (boundary.kind == Separator::none && boundary.next.closed && startsOddly(boundary.next))
      doubt(boundary.at, "this line was taken as the first header of an article, but may end the body before it");
    end_.stated = stated.end;
    end_.statedInBytes = stated.inBytes;
    end_.boundary = std::move(stated.boundary);
  }

  void scanBody() {
    bool lineStart = true;
    bool afterBlank = headers_.closed;
    bool introduced = false;
    for (uint64_t at = headers_.body, weighedUntil = 0; !stated_ || at < stated_->end;) {
      if (!stated_ && at - headers_.start > scanner_.most()) letGo(at);
      TextScanner::Line line = scanner_.line(at);
      if (!line.exists) {
        end_.boundary.at = end_.boundary.next.start = at;
        end_.boundary.atEnd = true;
        return;
      }
      if (lineStart && mayBeginArticle(line.text, afterBlank, at < weighedUntil)) {
        Boundary boundary = scanner_.boundaryAt(at, false);
        if (splitsAt(boundary, afterBlank, introduced)) {
          end_.boundary = std::move(boundary);
          stated_.reset();
          return;
        }
        weighedUntil = std::max(weighedUntil, boundary.next.exists() ? boundary.next.body : 0);
        line = scanner_.line(at);
      }
      afterBlank = lineStart && line.blank();
      if (!line.text.empty()) introduced = introducesQuotation(line.text);
      bodyEmpty_ = bodyEmpty_ && line.text.empty();
      lineStart = line.ended;
      end_.bodyLines += line.ended ? 1 : 0;
      at = line.next;
    }
  }

  // Within headers that have been weighed already, only the file's own separator counts.
  [[nodiscard]] bool mayBeginArticle(std::string_view line, bool afterBlank, bool weighed) const {
    const Separator kind = scanner_.separatorIn(line);
    if (kind != Separator::none) return !weighed || habits_.uses(kind);
    return !weighed && (afterBlank ? startsWithHeader(line) : isUsualFirstHeader(line));
  }

  bool splitsAt(const Boundary& boundary, bool afterBlank, bool introduced) {
    std::optional<int64_t> linesLeft;
    if (headers_.lines) {
      linesLeft = static_cast<int64_t>(std::min<uint64_t>(*headers_.lines, UINT32_MAX)) -
                  static_cast<int64_t>(end_.bodyLines) + (afterBlank ? 1 : 0);
    }
    const SplitDecision decision =
        weigh({headers_, boundary, habits_, hints_, afterBlank, introduced, bodyEmpty_, stated_.has_value(),
               stated_ && stated_->boundary.atEnd && habits_.articles == 0, linesLeft,
               [&] { return scanner_.statedEnd(boundary.next).has_value(); },
               [&] { return scanner_.ownSeparatorFollows(boundary.next.body); }});
    if (decision.doubt.empty()) return decision.split;
    if (decision.split) {
      doubtSplit(boundary.at, decision.doubt);
    } else if (kept_++ == 0) {
      firstKept_ = decision;
      firstKeptLine_ = scanner_.lineNumberAt(boundary.at);
    } else if (kept_ <= kMostLinesNamed) {
      laterKeptLines_ += (kept_ == 2 ? ": line " : ", ") + std::to_string(scanner_.lineNumberAt(boundary.at));
    }
    return decision.split;
  }

  void letGo(uint64_t at) {
    const size_t size = headers_.body - headers_.start;
    if (!end_.tooLong) end_.id = findMessageId(window_.at(headers_.start, size).substr(0, size));
    end_.tooLong = true;
    scanner_.advance(at);
  }

  void doubt(uint64_t at, std::string words) {
    end_.doubts.push_back({scanner_.lineNumberAt(at), "", std::move(words)});
  }

  void doubtSplit(uint64_t at, std::string_view why) {
    doubt(at, "these headers were taken to begin a new article, but may be a quotation: " + std::string(why));
  }

  void reportKept() {
    const Boundary& boundary = end_.boundary;
    const bool enclosed = boundary.kind == Separator::none ? habits_.articles > 0 : habits_.uses(boundary.kind);
    if (kept_ == 0 || (kept_ == 1 && firstKept_.unlessEnclosed && enclosed)) return;
    if (kept_ > kMostLinesNamed) laterKeptLines_ += " and later";
    const std::string more =
        kept_ > 1 ? "; the same goes for " + std::to_string(kept_ - 1) + " more in this body" + laterKeptLines_ : "";
    end_.doubts.insert(end_.doubts.begin(), {firstKeptLine_, "",
                                             "these headers were kept as a quotation, but may begin another article: " +
                                                 std::string(firstKept_.doubt) + more});
  }

  TextScanner& scanner_;
  Window& window_;
  const HeaderBlock& headers_;
  FileHabits& habits_;
  const SplitHints& hints_;
  std::optional<StatedEnd> stated_;
  ArticleEnd end_;
  uint64_t kept_ = 0;  // quotations that are in doubt
  SplitDecision firstKept_;
  uint64_t firstKeptLine_ = 0;
  std::string laterKeptLines_;
  bool bodyEmpty_ = true;
};

}  // namespace

ArticleEnd findArticleEnd(TextScanner& scanner, Window& window, const HeaderBlock& headers, FileHabits& habits,
                          const SplitHints& hints) {
  return EndFinder(scanner, window, headers, habits, hints).run();
}

}  // namespace tidings
