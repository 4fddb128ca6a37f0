#include "policy/feed_flags.h"

#include <algorithm>

#include "article/ascii.h"
#include "system/errors.h"

namespace tidings {
namespace {

class FlagReader {
 public:
  FlagReader(std::string_view text, bool asInInn, const FlagComplaint& complain)
      : rest_(text), asInInn_(asInInn), complain_(complain) {}

  FeedFlags read() {
    while (!rest_.empty()) {
      start_ = rest_;
      rest_.remove_prefix(1);
      if (readOwn(start_[0]) || readInns(start_[0])) {
        flags_.typed += start_.substr(0, start_.size() - rest_.size());
      } else {
        skip(start_[0]);
      }
    }
    if (flags_.moderatedOnly && flags_.unmoderatedOnly) flags_.moderatedOnly = flags_.unmoderatedOnly = false;
    return std::move(flags_);
  }

 private:
  void error(std::string message) { complain_(start_, std::move(message), true); }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::optional<uint64_t> takeNumber() {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    return digits.empty() ? std::nullopt : std::optional(parseNumber(digits).value_or(UINT64_MAX));
  }

  // In INN, a count that is left out is 1, and 0 is no limit.
  std::optional<uint64_t> takeInnLimit() {
    const uint64_t most = takeNumber().value_or(1);
    return most == 0 ? std::nullopt : std::optional(most);
  }

  std::optional<uint64_t> takeCap() {
    const std::optional<uint64_t> cap = takeNumber();
    if (!cap) error("this flag needs a number, as in <100000 for bytes and G10 for groups");
    return asInInn_ && cap == 0U ? std::nullopt : cap;
  }

  bool readOwn(char flag) {
    if (flag == 'm') flags_.moderatedOnly = true;
    if (flag == 'u') flags_.unmoderatedOnly = true;
    if (flag == 'L') flags_.maxHops = takeNumber().value_or(0);
    if (flag == '<') flags_.maxBytes = takeCap();
    if (flag == 'G') flags_.maxGroups = asInInn_ ? takeInnLimit() : takeCap();
    return std::string_view("muL<G").find(flag) != std::string_view::npos;
  }

  bool readInns(char flag) {
    // C News has a U without a number.
    const bool followups = flag == 'U' && (asInInn_ || (!rest_.empty() && isDigit(rest_[0])));
    if (!followups && std::string_view(asInInn_ ? ">HCQOAN" : ">HCQOA").find(flag) == std::string_view::npos)
      return false;
    flags_.hasOthers = true;
    if (followups) flags_.maxFollowups = takeInnLimit();
    if (flag == '>') flags_.minBytes = takeCap();
    if (flag == 'H') flags_.maxPathEntries = takeInnLimit();
    if (flag == 'C') flags_.maxSpread = takeInnLimit();
    if (flag == 'Q') readShare();
    if (flag == 'O') readOriginators();
    if (flag == 'A') readLetters(flags_.checks, asInInn_ ? "cCdefjoOp" : "cCdO");
    if (flag == 'N') readLetters(flags_.standings, "mu");
    return true;
  }

  void readShare() {
    HashShare share{.byteSum = take('@')};
    share.first = takeNumber().value_or(0);
    share.last = take('-') ? takeNumber().value_or(0) : share.first;
    share.parts = take('/') ? takeNumber().value_or(0) : 0;
    share.offset = take('_') ? takeNumber().value_or(UINT64_MAX) : 0;
    if (share.first < 1 || share.last < share.first || share.parts < share.last || share.offset > 12) {
      error("Q needs a share, such as Q1/2 for the first of two parts, or Q1-3/10; an offset after _ is at most 12");
    } else {
      flags_.shares.push_back(share);
    }
  }

  void readOriginators() {
    std::string_view list = takeUntil(rest_, ',');
    if (list.empty()) error("O needs the name of a site that posts, as in Onews.example.org");
    try {
      while (!list.empty()) flags_.originators.push_back(parseWildmatPattern(takeUntil(list, '/'), 1));
    } catch (const BadRequest& failure) {
      error(std::string("a pattern of this flag cannot be read: ") + failure.what());
    }
  }

  void readLetters(std::string& letters, std::string_view known) {
    const std::string_view given = trim(takeUntil(rest_, ','));
    if (given.empty() || given.find_first_not_of(known) != std::string_view::npos)
      error("this flag takes the letters " + std::string(known) + ", and ends at a comma" + adviceOnInn());
    for (const char letter : given) {
      if (toLower(letter) == 'c') std::erase_if(letters, [](char other) { return toLower(other) == 'c'; });
      letters += letter;
    }
  }

  void skip(char flag) {
    if (asInInn_ && std::string_view("BFIPSTW").find(flag) != std::string_view::npos) {
      takeUntil(rest_, ',');
    } else if (flag == 'I') {
      complain_(start_, "UUCP ihave/sendme is not spoken; this entry is an ordinary queue of articles", false);
    } else if (std::string_view("FfnBU, \t").find(flag) == std::string_view::npos) {
      error("unknown flag " + quoted(start_.substr(0, 1)) +
            "; the flags are F, f, n, I, m, u, Ln, Gn, <n, >n, Hn, Un, Cn, Qn/m, O and A" + adviceOnInn());
      if (std::string_view("NPSTW").find(flag) != std::string_view::npos) takeUntil(rest_, ',');
    }
  }

  [[nodiscard]] std::string adviceOnInn() const {
    return asInInn_ ? "" : ". For a line from INN's newsfeeds, start its patterns with the word wildmat";
  }

  std::string_view rest_;
  std::string_view start_;  // of the flag that is being read
  const bool asInInn_;
  const FlagComplaint& complain_;
  FeedFlags flags_;
};

}  // namespace

FeedFlags parseFeedFlags(std::string_view text, bool asInInn, const FlagComplaint& complain) {
  return FlagReader(text, asInInn, complain).read();
}

}  // namespace tidings
