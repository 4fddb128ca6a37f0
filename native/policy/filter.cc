#include "policy/filter.h"

#include <algorithm>

#include "article/ascii.h"
#include "article/binaries.h"
#include "article/header_text.h"
#include "policy/sys.h"
#include "system/crc32c.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr size_t kFloodSlots = 65536;
constexpr std::array<std::string_view, 6> kFilterKinds = {"size", "crossposts", "binaries", "path", "header", "flood"};

size_t distinctGroups(const Headers& headers) {
  std::vector<std::string_view> names = headers.groups();
  std::ranges::sort(names);
  return static_cast<size_t>(std::ranges::unique(names).begin() - names.begin());
}

}  // namespace

Filter::Filter(FilterRule given)
    : rule(std::move(given)),
      kind_(static_cast<Kind>(std::ranges::find(kFilterKinds, rule.kind) - kFilterKinds.begin())) {
  try {
    if (kind_ > Kind::flood) throw BadRequest("there is no such kind");
    if (rule.groups != "all") groups_ = requirePatterns(rule.groups);
    if (kind_ == Kind::header) globs_.emplace_back(trim(rule.pattern), true);
    for (std::string_view list = rule.pattern; kind_ == Kind::path && !list.empty();) {
      std::string_view item = takeUntil(list, ',');
      for (auto entry = takeWord(item); !entry.empty(); entry = takeWord(item)) globs_.emplace_back(entry, true);
    }
    if (kind_ == Kind::flood) seen_.resize(kFloodSlots);
  } catch (const BadRequest& error) {
    throw BadRequest("in the filter " + quoted(rule.name) + ", " + error.what());
  }
}

bool Filter::covers(const Headers& headers) const { return groups_.empty() || ngmatch(groups_, headers.groups()).yes; }

std::string_view Filter::bannedEntry(std::string_view path) const {
  while (!path.empty()) {
    const std::string_view entry = trim(takeUntil(path, '!'));
    if (std::ranges::any_of(globs_, [entry](const Glob& glob) { return glob.matches(entry); })) return entry;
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
      break;
  }
  const std::string_view body = trim(headers.body());
  if (body.empty() || headers.has(Field::control) || !covers(headers)) return false;
  if (suspicion.body == 0) suspicion.body = (uint64_t{body.size()} << 32) | crc32c(body);
  __builtin_prefetch(&seen_[suspicion.body % kFloodSlots]);
  return true;
}

// While copies keep coming past the limit, the flood is not over.
bool Filter::confirms(const Suspicion& suspicion, int64_t nowMs, bool dryRun) {
  if (kind_ != Kind::flood) return true;
  Seen copy = seen_[suspicion.body % kFloodSlots];
  Seen& seen = dryRun ? copy : seen_[suspicion.body % kFloodSlots];
  const int64_t now = nowMs / 1000;
  if (seen.body != suspicion.body || now - seen.since > static_cast<int64_t>(rule.minutes) * 60)
    seen = {suspicion.body, static_cast<uint32_t>(now), 0};
  if (seen.copies < rule.limit) {
    ++seen.copies;
    return false;
  }
  seen.since = static_cast<uint32_t>(now);
  return true;
}

std::string Filter::complaint(std::string_view article, const Headers& headers) const {
  const std::string limit = std::to_string(rule.limit);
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
      break;
  }
  return "its body has come more than " + limit + " times within " + std::to_string(rule.minutes) + " minutes";
}

Filters::Filters(const std::vector<FilterRule>& rules) {
  if (rules.size() > kMost) throw BadRequest("at most " + std::to_string(kMost) + " filters may be on");
  for (const FilterRule& rule : rules) all.emplace_back(rule);
}

Suspicion Filters::inspect(std::string_view article, const Headers& headers) const {
  Suspicion suspicion;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].suspects(article, headers, suspicion)) suspicion.rules |= uint64_t{1} << i;
  }
  return suspicion;
}

}  // namespace tidings
