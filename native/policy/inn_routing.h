// INN's rules, which an entry of sys follows if its patterns are a wildmat. Only groups in active count towards a
// feed, though any group may veto. An article in junk or a control group also goes to the feeds that take that group.
#pragma once

#include "policy/article_facts.h"
#include "policy/sys.h"

namespace tidings {

// Whether an entry can get an article by a group in that state.
bool countsFor(const FeedFlags& flags, char state, ArticleFacts& facts);
// For the flag Ae.
bool namesUnknownGroup(ArticleFacts& facts);
// junk or a control group, or else empty.
std::string_view catchAllOf(ArticleFacts& facts);
// Whether an entry whose patterns match that group, and veto none of the others, gets the article by it.
bool getsByCatchAll(const SysEntry& entry, const PrivateHierarchies& closed, ArticleFacts& facts);

// The entry's name or exclusions in Path, and its distributions.
std::optional<Decision> objectionOfInnEntry(const SysEntry& entry, ArticleFacts& facts);

// Why such an ME line refuses an article, apart from its patterns; empty if it does not.
std::string refusalByInnMe(const SysEntry& own, ArticleFacts& facts);

}  // namespace tidings
