#include "policy/article_facts.h"

#include <openssl/evp.h>

#include <algorithm>

#include "article/headers.h"
#include "article/lists.h"
#include "system/errors.h"

namespace tidings {
namespace {

std::optional<Decision> byFlag(std::string flag, std::string reason) {
  return Decision{false, "flags", std::move(flag), std::move(reason)};
}

std::optional<Decision> overLimit(const char* flag, uint64_t most, const char* before, uint64_t count,
                                  const char* unit) {
  return byFlag(flag + std::to_string(most),
                before + std::to_string(count) + unit + ", more than " + std::to_string(most));
}

std::optional<Decision> objectionToCounts(const FeedFlags& flags, bool asInInn, ArticleFacts& facts) {
  const Routing& routing = facts.routing;
  if (flags.maxHops) {
    uint64_t hops = 0;
    forEachHop(routing.path, [&hops](std::string_view /*hop*/) { ++hops; });
    if (hops > *flags.maxHops) return overLimit("L", *flags.maxHops, "its Path has ", hops, " hops");
  }
  const uint64_t bytes = asInInn && (flags.maxBytes || flags.minBytes) ? facts.wireBytes() : routing.bytes;
  if (flags.maxBytes && bytes > *flags.maxBytes) return overLimit("<", *flags.maxBytes, "it is ", bytes, " bytes");
  if (flags.maxGroups && routing.groups > *flags.maxGroups)
    return overLimit("G", *flags.maxGroups, "it names ", routing.groups, " groups");
  if (routing.article.empty()) return std::nullopt;
  if (flags.minBytes && bytes < *flags.minBytes) {
    const std::string least = std::to_string(*flags.minBytes);
    return byFlag(">" + least, "it is " + std::to_string(bytes) + " bytes, fewer than " + least);
  }
  if (flags.maxPathEntries && facts.pathEntries().size() > *flags.maxPathEntries)
    return overLimit("H", *flags.maxPathEntries, "its Path has ", facts.pathEntries().size(), " entries");
  const uint64_t followups = flags.maxFollowups || flags.maxSpread ? facts.followupGroups() : 0;
  if (flags.maxFollowups && followups > *flags.maxFollowups)
    return overLimit("U", *flags.maxFollowups, "follow-ups go to ", followups, " groups");
  if (const uint64_t spread = routing.groups + (followups * followups); flags.maxSpread && spread > *flags.maxSpread)
    return overLimit("C", *flags.maxSpread, "its groups and the square of those for follow-ups make ", spread, "");
  return std::nullopt;
}

std::optional<Decision> objectionToOriginator(const FeedFlags& flags, ArticleFacts& facts) {
  const std::optional<std::string_view> site = facts.originator();
  if (!site) return flags.checksFor('O') ? std::nullopt : byFlag("O", "it does not say where it was posted");
  const auto fits = [&](Pattern::Sign sign) {
    return std::ranges::any_of(flags.originators,
                               [&](const Pattern& one) { return one.sign == sign && one.covers(*site); });
  };
  if (fits(Pattern::Sign::yes) && !fits(Pattern::Sign::veto)) return std::nullopt;
  return byFlag("O", "it was posted at " + quoted(*site));
}

}  // namespace

std::string_view ArticleFacts::header(Header which) {
  constexpr std::array<std::string_view, static_cast<size_t>(Header::count)> kNames = {
      "Message-ID", "Control", "Approved", "Followup-To", "Injection-Info", "X-Trace"};
  if (!headers_) findHeaders(routing.article, kNames, headers_.emplace());
  return headers_->at(static_cast<size_t>(which));
}

const std::vector<std::string_view>& ArticleFacts::pathEntries() {
  if (pathEntries_) return *pathEntries_;
  const auto isOfName = [](char c) {
    return isLetter(c) || isDigit(c) || c == '.' || c == '-' || c == '_' || c == ':';
  };
  std::vector<std::string_view>& entries = pathEntries_.emplace();
  for (std::string_view rest = trim(routing.path); !rest.empty(); rest = trim(rest)) {
    entries.push_back(rest.substr(0, static_cast<size_t>(std::ranges::find_if_not(rest, isOfName) - rest.begin())));
    rest.remove_prefix(std::min(entries.back().size() + 1, rest.size()));
  }
  return entries;
}

uint64_t ArticleFacts::wireBytes() {
  if (wireBytes_) return *wireBytes_;
  if (routing.article.empty()) return 0;
  // Filing adds an Xref line in place of any that it came with.
  const uint64_t lines = static_cast<uint64_t>(std::ranges::count(routing.article, '\n')) +
                         (findHeader(routing.article, "Xref").data() == nullptr ? 1 : 0);
  const bool startsWithDot = splitArticle(routing.article).second.starts_with('.');
  return wireBytes_.emplace(routing.bytes + lines + (startsWithDot ? 1 : 0));
}

uint64_t ArticleFacts::followupGroups() {
  const std::string_view value = header(Header::followupTo);
  if (value.empty()) return routing.groups;
  return equalsIgnoringCase(value, "poster") ? 0 : static_cast<uint64_t>(std::ranges::count(value, ',')) + 1;
}

uint64_t ArticleFacts::hashFor(const HashShare& share) {
  const std::string_view id = header(Header::messageId);
  uint64_t hash = 0;
  if (share.byteSum) {
    for (const char c : id) hash += static_cast<uint8_t>(c);
    return hash;
  }
  if (!md5_ && EVP_Digest(id.data(), id.size(), md5_.emplace().data(), nullptr, EVP_md5(), nullptr) != 1)
    throw TryLater("the flag Q needs MD5, and this OpenSSL has none");
  for (const unsigned char byte : std::span(*md5_).subspan(12 - share.offset, 4)) hash = (hash << 8) | byte;
  return hash;
}

bool ArticleFacts::isControl() { return !header(Header::control).empty(); }

bool ArticleFacts::isGroupControl() {
  std::string_view control = header(Header::control);
  const std::string verb = lowered(takeWord(control));
  return !header(Header::approved).empty() && (verb == "newgroup" || verb == "rmgroup" || verb == "checkgroups");
}

std::optional<std::string_view> ArticleFacts::originator() {
  std::string_view value =
      header(Header::injectionInfo).empty() ? header(Header::xTrace) : header(Header::injectionInfo);
  if (value.empty()) return std::nullopt;
  std::string_view word = takeWord(value);
  return takeUntil(word, ';');
}

std::optional<Decision> objectionOfFlags(const FeedFlags& flags, bool asInInn, ArticleFacts& facts) {
  const Routing& routing = facts.routing;
  if (flags.moderatedOnly && !routing.moderated) return byFlag("m", "none of its groups is moderated");
  if (flags.unmoderatedOnly && routing.moderated) return byFlag("u", "one of its groups is moderated");
  if (auto objection = objectionToCounts(flags, asInInn, facts)) return objection;
  if (flags.checksFor('c') && facts.isControl()) return byFlag("Ac", "it is a control message");
  if (flags.checksFor('C') && !facts.isControl()) return byFlag("AC", "it is no control message");
  if (flags.checksFor('d') && routing.distribution.find_first_not_of(", \t") == std::string_view::npos)
    return byFlag("Ad", "it has no Distribution");
  if (routing.article.empty()) return std::nullopt;
  const auto partOf = [&facts](const HashShare& share) { return (facts.hashFor(share) % share.parts) + 1; };
  const auto holds = [&](const HashShare& share) {
    return partOf(share) >= share.first && partOf(share) <= share.last;
  };
  if (!flags.shares.empty() && std::ranges::none_of(flags.shares, holds)) {
    const HashShare& share = flags.shares[0];
    return byFlag(
        "Q", "its Message-ID puts it in part " + std::to_string(partOf(share)) + " of " + std::to_string(share.parts));
  }
  return flags.originators.empty() ? std::nullopt : objectionToOriginator(flags, facts);
}

}  // namespace tidings
