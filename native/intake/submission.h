// A post on its way to a moderator, and back (RFC 5537 sections 3.5.1 and 3.9).
#pragma once

#include <string>
#include <vector>

#include "article/headers.h"
#include "catalog/groups.h"
#include "policy/private_hierarchies.h"

namespace tidings {

struct ModerationTerms {
  std::string moderators;                // the text of that policy file
  std::string whyNoMail;                 // empty if mail can be sent
  std::vector<std::string> approvedFor;  // the groups whose local moderators have approved this post
  std::vector<std::string> providers;    // the neighbours that take posts by POST, in lower case
};

// Before a neighbour's name, it makes the address of a post that this provider is to pass on to the moderator.
constexpr std::string_view kProviderPrefix = "peer:";

struct Submission {
  std::string group;
  std::string address;  // or kLocalModerators, or that of a provider
  std::string text;     // the proto-article, or with an address, the mail
};

// The leftmost moderated group that has yet to approve; empty if there is none.
std::string firstUnapprovedGroup(const Groups& groups, const Headers& headers, const ModerationTerms& terms);

// Fills in its address from its group. Returns what is missing, if the post cannot be sent there.
// `provider`, unless it is empty, gets the post if no line of the moderators file fits.
std::string findModerator(Submission& submission, const ModerationTerms& terms, const PrivateHierarchies& closed,
                          std::string_view provider);

// `completed` has the Message-ID and the Date that the proto-article may lack.
std::string submissionText(std::string_view proto, const Headers& completed, std::string_view address,
                           const ModerationTerms& terms);

// A post may have waited for longer than a new one may be old. `now` is a date as in a header.
std::string withCurrentDates(std::string_view proto, const std::string& now);

}  // namespace tidings
