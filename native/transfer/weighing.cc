#include "transfer/weighing.h"

#include <cstdlib>

namespace tidings {
namespace {

// Posting programs often counted a signature or a last blank line wrongly.
constexpr int64_t kUsualMiscount = 4;
// "From " and a number too long for prose.
constexpr size_t kArchiveSeparatorLength = 14;

constexpr std::string_view kNoLength = "no Lines header shows where the article before them ends";
constexpr std::string_view kWrongLength = "the Lines header before them does not fit";

SplitDecision splitHere(std::string_view doubt = {}) { return {true, doubt, false}; }
SplitDecision keepWhole(std::string_view doubt = {}) { return {false, doubt, false}; }

std::string_view lengthDoubt(const Evidence& e) { return e.linesLeft ? kWrongLength : kNoLength; }
bool nearStatedEnd(const Evidence& e) { return e.linesLeft && std::abs(*e.linesLeft) <= kUsualMiscount; }
bool wellBeforeStatedEnd(const Evidence& e) { return e.linesLeft.value_or(0) > kUsualMiscount; }
bool nextLengthFails(const Evidence& e) { return e.boundary.next.givesLength() && !e.nextLengthHolds(); }
bool lacksUsualGap(const Evidence& e) { return !e.afterBlankLine && e.habits.gap == FileHabits::Gap::blankLine; }

bool filedAlike(const Evidence& e) { return e.current.keeper != 0 && e.current.keeper == e.boundary.next.keeper; }

// The file's own separators settle the doubt only if there is a further sign of a quotation.
SplitDecision keepUnlessEnclosed(const Evidence& e, std::string_view doubt, bool hasSign) {
  const bool sameHop = e.current.lastHop != 0 && e.current.lastHop == e.boundary.next.lastHop;
  return {false, doubt, hasSign && !nearStatedEnd(e) && !filedAlike(e) && !sameHop};
}

// Whether the file's articles come from one site, and these headers from another.
bool savedElsewhere(const Evidence& e) {
  const size_t usual = e.habits.articles == 0 ? e.current.lastHop : e.habits.usualHop;
  return e.habits.sameHop * 2 >= e.habits.articles && e.boundary.next.lastHop != usual;
}

// A length that is too great can end at a later boundary by chance.
SplitDecision withinStatedLength(const Evidence& e) {
  const Boundary& boundary = e.boundary;
  const bool separated = boundary.kind != Separator::none;
  if (!e.habits.uses(boundary.kind) || !boundary.next.couldFollow(e.current)) return keepWhole();
  if (!separated && (e.wholeFile || !boundary.next.givesLength())) return keepWhole();
  const bool unlikely = lacksUsualGap(e) || nextLengthFails(e);
  if (unlikely && (!separated || e.introduced)) return keepWhole();
  if (separated && !unlikely && !e.introduced && filedAlike(e))
    return splitHere("the length of the article before them takes them in, but the same site has filed both");
  return keepWhole("the length of the article around them takes them in, but they look like the file's other articles");
}

// A letter in a folder of news may have been saved there, or be quoted by an article.
SplitDecision letterAfterNews(const Evidence& e) {
  constexpr std::string_view kDoubt = "they follow the file's separator, but are a letter's and name no group";
  const bool stands = e.boundary.next.has(HeaderBlock::id) || e.hints.groupGiven;
  if (!stands || e.introduced || lacksUsualGap(e) || wellBeforeStatedEnd(e)) return keepWhole(kDoubt);
  return splitHere(e.hints.groupGiven ? std::string_view() : kDoubt);
}

// For headers after a separator, where no length speaks for a split. Empty if there is none.
std::string_view signOfQuotation(const Evidence& e) {
  if (e.bodyEmpty && e.current.isNews()) return "the article before them would have no body";
  if (!e.boundary.next.isNews() && !e.hints.groupGiven && e.habits.newsArticles > 0)
    return "they are a letter's, in a file of news";
  if (savedElsewhere(e)) return "by their Path, they were saved at another site than the file's other articles";
  if (!e.current.givesLength() && nextLengthFails(e)) return "their own Lines header does not fit";
  return {};
}

SplitDecision atOwnSeparator(const Evidence& e) {
  const Boundary& boundary = e.boundary;
  const HeaderBlock& next = boundary.next;
  if (boundary.kind == Separator::mmdf || boundary.kind == Separator::dot) return splitHere();
  if (boundary.kind == Separator::number && boundary.fromLine.size() >= kArchiveSeparatorLength) return splitHere();
  if (!next.isMessage() && !next.isNews()) {
    if (next.reachesEnd && !lacksUsualGap(e)) return splitHere();
    const bool unlikeQuotation = next.required() > 0 && !isOftenQuoted(boundary.kind);
    return keepWhole(unlikeQuotation ? "they follow the file's separator, but are too few for an article" : "");
  }
  if (!isOftenQuoted(boundary.kind)) return splitHere();
  if (!next.isNews() && e.current.isNews()) return letterAfterNews(e);
  if (e.introduced) return splitHere("the text before them ends with a colon, as it would before a quotation");
  if (wellBeforeStatedEnd(e) && !e.nextLengthHolds()) return splitHere(kWrongLength);
  if (lacksUsualGap(e)) return splitHere("the usual blank line before the separator is missing");
  return splitHere(nearStatedEnd(e) ? "" : signOfQuotation(e));
}

SplitDecision atOtherSeparator(const Evidence& e) {
  constexpr std::string_view kDoubt = "their separator is not of the kind that the file has used";
  const Separator kind = e.boundary.kind;
  const FileHabits& habits = e.habits;
  const bool quotesFromLines =
      habits.uses(Separator::mail) || habits.uses(Separator::bareFrom) || habits.uses(Separator::number);
  if ((kind == Separator::quotedMail && quotesFromLines) || habits.wire) return keepUnlessEnclosed(e, kDoubt, true);
  if (e.introduced || e.hints.spoolFile) return keepWhole(kDoubt);
  if (!isOftenQuoted(kind)) return splitHere(kind == Separator::dot || kind == Separator::bareFrom ? kDoubt : "");
  if (nextLengthFails(e) || (wellBeforeStatedEnd(e) && !e.nextLengthHolds())) return keepWhole(kDoubt);
  if (habits.separators.count() > 1) return splitHere(habits.uses(Separator::none) ? kDoubt : signOfQuotation(e));
  const bool settled = habits.articles > 0 && !nearStatedEnd(e) && !habits.uses(Separator::none);
  return settled && e.ownSeparatorFollows() ? keepWhole(kDoubt) : splitHere(kDoubt);
}

SplitDecision withoutSeparator(const Evidence& e) {
  if (!e.habits.uses(Separator::none)) return keepUnlessEnclosed(e, "they have no separator before them", e.introduced);
  const bool lacksPath = e.current.has(HeaderBlock::path) && !e.boundary.next.has(HeaderBlock::path);
  if (e.hints.spoolFile || lacksUsualGap(e)) return keepWhole(lengthDoubt(e));
  if (nearStatedEnd(e) && e.habits.gap == FileHabits::Gap::blankLine && e.nextLengthHolds()) return splitHere();
  const bool unproven = e.habits.articles == 0 || wellBeforeStatedEnd(e);
  if (e.introduced || (unproven && (lacksPath || nextLengthFails(e)))) return keepWhole(lengthDoubt(e));
  return splitHere(lengthDoubt(e));
}

}  // namespace

SplitDecision weigh(const Evidence& evidence) {
  const Separator kind = evidence.boundary.kind;
  if (evidence.withinStated) return withinStatedLength(evidence);
  const bool own = kind == Separator::dot ? evidence.habits.wire : evidence.habits.uses(kind);
  if (kind != Separator::none && own) return atOwnSeparator(evidence);
  if (const HeaderBlock& next = evidence.boundary.next; !next.couldFollow(evidence.current)) {
    const bool likeOthers = kind != Separator::none || evidence.habits.uses(Separator::none);
    const bool nearlyFull = likeOthers && next.isNews() && next.required() >= 4 && !evidence.introduced;
    return keepWhole(nearlyFull ? "they have no Message-ID or Path" : "");
  }
  return kind == Separator::none ? withoutSeparator(evidence) : atOtherSeparator(evidence);
}

}  // namespace tidings
