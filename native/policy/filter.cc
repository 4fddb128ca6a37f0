#include "policy/filter.h"

#include <algorithm>
#include <bitset>

#include "article/ascii.h"
#include "article/binaries.h"
#include "article/header_text.h"
#include "article/poster.h"
#include "policy/sys.h"
#include "system/crc32c.h"
#include "system/errors.h"
#include "system/siphash.h"

namespace tidings {
namespace {

constexpr auto kFilterKinds =
    std::to_array<std::string_view>({"size", "crossposts", "binaries", "path", "header", "flood", "similar", "rate"});
constexpr auto kRatesPer = std::to_array<std::string_view>({"from", "account", "host", "site"});
constexpr auto kSenderNames = std::to_array<std::string_view>({"poster", "posting account", "posting host", "site"});

size_t distinctGroups(const Headers& headers) {
  std::vector<std::string_view> names = headers.groups();
  std::ranges::sort(names);
  return static_cast<size_t>(std::ranges::unique(names).begin() - names.begin());
}

}  // namespace

Filter::Filter(FilterRule given)
    : rule(std::move(given)),
      kind_(static_cast<Kind>(std::ranges::find(kFilterKinds, rule.kind) - kFilterKinds.begin())),
      per_(static_cast<Per>(std::ranges::find(kRatesPer, rule.per) - kRatesPer.begin())) {
  try {
    if (kind_ > Kind::rate) throw BadRequest("there is no such kind");
    if (kind_ == Kind::rate && per_ > Per::site) throw BadRequest("there is no such rate");
    if (rule.groups != "all") groups_ = requirePatterns(rule.groups);
    if (kind_ == Kind::header) globs_.emplace_back(trim(rule.pattern), true);
    std::string_view list = kind_ == Kind::rate ? rule.except : rule.pattern;
    while ((kind_ == Kind::path || kind_ == Kind::rate) && !list.empty()) {
      std::string_view item = takeUntil(list, ',');
      for (auto entry = takeWord(item); !entry.empty(); entry = takeWord(item)) globs_.emplace_back(entry, true);
    }
    if (kind_ == Kind::flood || kind_ == Kind::rate) repeats_ = std::make_shared<Repeats>();
    if (kind_ == Kind::similar) similar_ = std::make_shared<SimilarBodies>();
  } catch (const BadRequest& error) {
    throw BadRequest("in the filter " + quoted(rule.name) + ", " + error.what());
  }
}

bool Filter::covers(const Headers& headers) const { return groups_.empty() || ngmatch(groups_, headers.groups()).yes; }

bool Filter::fitsAny(std::string_view text) const {
  return std::ranges::any_of(globs_, [text](const Glob& glob) { return glob.matches(text); });
}

std::string_view Filter::senderOf(std::string_view article, const Headers& headers) const {
  if (per_ == Per::from) return addressIn(headers[Field::from]);
  if (per_ == Per::account) return postingAccount(article);
  return per_ == Per::host ? postingHost(article) : injectingSite(article, headers);
}

std::string_view Filter::bannedEntry(std::string_view path) const {
  while (!path.empty()) {
    const std::string_view entry = trim(takeUntil(path, '!'));
    if (fitsAny(entry)) return entry;
  }
  return {};
}

bool Filter::suspects(std::string_view article, const Headers& headers, Suspicion& suspicion) const {
  switch (kind_) {
    case Kind::size:
      return article.size() > rule.limit && covers(headers);
    case Kind::crossposts:
      return headers.groups().size() > rule.limit && distinctGroups(headers) > rule.limit && covers(headers);
    case Kind::binaries:
      return headers.body().size() > rule.limit && covers(headers) && findBinary(article).bytes > rule.limit;
    case Kind::path:
      return !bannedEntry(headers[Field::path]).empty() && covers(headers);
    case Kind::header: {
      const std::string_view value = headers.find(article, rule.header);
      if (value.data() == nullptr) return false;
      return (globs_[0].matches(value) || (isFoldedOrEncoded(value) && globs_[0].matches(readableText(value)))) &&
             covers(headers);
    }
    case Kind::flood:
    case Kind::similar:
      return countsBody(headers, suspicion);
    case Kind::rate:
      break;
  }
  return countsSender(article, headers, suspicion);
}

bool Filter::countsBody(const Headers& headers, Suspicion& suspicion) const {
  const std::string_view body = trim(headers.body());
  if (body.empty() || headers.has(Field::control) || !covers(headers)) return false;
  if (kind_ == Kind::similar) {
    if (!suspicion.sketch) suspicion.sketch = sketchOf(body);
    if (suspicion.sketch) similar_->prefetch(*suspicion.sketch);
    return suspicion.sketch.has_value();
  }
  if (suspicion.body == 0) suspicion.body = (uint64_t{body.size()} << 32) | crc32c(body);
  repeats_->prefetch(suspicion.body);
  return true;
}

// The print has a secret key, so that nobody can choose a name which takes the slot of their own count.
bool Filter::countsSender(std::string_view article, const Headers& headers, Suspicion& suspicion) const {
  static const Hash128 kKey = randomKey();
  const std::string_view sender = senderOf(article, headers);
  if (sender.empty() || fitsAny(sender) || !covers(headers)) return false;
  uint64_t& print = suspicion.senders[static_cast<size_t>(per_)];
  const Hash128 key = per_ == Per::account ? siphash(kKey, lowered(injectingSite(article, headers))) : kKey;
  print = (per_ == Per::account ? siphash(key, sender) : siphash(key, lowered(sender))).low;
  repeats_->prefetch(print);
  return true;
}

// While copies keep coming past the limit, a flood is not over. A sender has a fresh allowance each time.
bool Filter::confirms(const Suspicion& suspicion, int64_t nowMs, bool dryRun) {
  const RepeatLimit limit{rule.limit, static_cast<int64_t>(rule.minutes) * 60, kind_ != Kind::rate};
  if (similar_) return suspicion.sketch && similar_->add(*suspicion.sketch, limit, nowMs / 1000, dryRun);
  if (!repeats_) return true;
  const uint64_t print = kind_ == Kind::rate ? suspicion.senders[static_cast<size_t>(per_)] : suspicion.body;
  return repeats_->add(print, limit, nowMs / 1000, dryRun);
}

std::string Filter::complaint(std::string_view article, const Headers& headers) const {
  const std::string limit = std::to_string(rule.limit);
  const std::string within = " within " + std::to_string(rule.minutes) + " minutes";
  switch (kind_) {
    case Kind::size:
      return "it is " + std::to_string(article.size()) + " bytes, and the cap is " + limit;
    case Kind::crossposts:
      return "it names " + std::to_string(distinctGroups(headers)) + " groups, and the cap is " + limit;
    case Kind::binaries: {
      const Binary binary = findBinary(article);
      return "it holds " + std::to_string(binary.bytes) + " bytes of " + std::string(binary.encoding);
    }
    case Kind::path:
      return "its Path has " + quoted(bannedEntry(headers[Field::path]));
    case Kind::header:
      return "its " + rule.header + " is " + quoted(readableText(headers.find(article, rule.header)));
    case Kind::flood:
      return "its body has come more than " + limit + " times" + within;
    case Kind::similar:
      return "bodies like its own have come more than " + limit + " times" + within;
    case Kind::rate:
      break;
  }
  return "more than " + limit + " articles have come from the " + std::string(kSenderNames[static_cast<size_t>(per_)]) +
         " " + quoted(senderOf(article, headers)) + within;
}

bool Filter::countsLike(const Filter& other) const {
  return (repeats_ || similar_) && kind_ == other.kind_ && rule.groups == other.rule.groups &&
         (kind_ != Kind::rate || per_ == other.per_);
}

void Filter::shareCountsOf(const Filter& other) {
  repeats_ = other.repeats_;
  similar_ = other.similar_;
}

Filters::Filters(const std::vector<FilterRule>& rules) {
  if (rules.size() > kMost) throw BadRequest("at most " + std::to_string(kMost) + " filters may be on");
  for (const FilterRule& rule : rules) all.emplace_back(rule);
}

// Filters that kept their names are paired first, and then those that may have been renamed.
void Filters::keepCountsOf(const Filters& earlier) {
  std::bitset<kMost> given;
  std::bitset<kMost> taken;
  for (const bool byName : {true, false}) {
    for (size_t to = 0; to < all.size(); ++to) {
      for (size_t from = 0; from < earlier.all.size() && !taken[to]; ++from) {
        const Filter& old = earlier.all[from];
        if (given[from] || !all[to].countsLike(old) || (byName && old.rule.name != all[to].rule.name)) continue;
        all[to].shareCountsOf(old);
        given.set(from);
        taken.set(to);
      }
    }
  }
}

Suspicion Filters::inspect(std::string_view article, const Headers& headers) const {
  Suspicion suspicion;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].suspects(article, headers, suspicion)) suspicion.rules |= uint64_t{1} << i;
  }
  return suspicion;
}

}  // namespace tidings
