#include "intake/submission.h"

#include <algorithm>

#include "article/date.h"
#include "policy/moderators.h"

namespace tidings {
namespace {

constexpr int64_t kStaleAfter = 3 * kSecondsPerDay;

// Mail software takes recipients from these, for the mail itself or for a report on it. The last is ours to write.
bool isKeptOutOfMail(std::string_view lowerName) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"to", "cc", "bcc", "apparently-to", "delivered-to", "envelope-to", "return-path", "errors-to",
       "return-receipt-to", "disposition-notification-to", "x-approved-for"});
  return lowerName.starts_with("resent-") || std::ranges::find(kNames, lowerName) != kNames.end();
}

void appendHeader(std::string& head, std::string_view name, std::string_view value) {
  head.append(name).append(": ").append(value).push_back('\n');
}

}  // namespace

std::string firstUnapprovedGroup(const Groups& groups, const Headers& headers, const ModerationTerms& terms) {
  for (const std::string_view name : headers.groups()) {
    const auto id = groups.findActive(name);
    if (id && groups[*id].flag == "m" && std::ranges::find(terms.approvedFor, name) == terms.approvedFor.end())
      return std::string(name);
  }
  return {};
}

std::string findModerator(Submission& submission, const ModerationTerms& terms, const PrivateHierarchies& closed,
                          std::string_view provider) {
  const auto [line, address] = Moderators(terms.moderators, closed).of(submission.group);
  if (line == 0 && !provider.empty()) {
    submission.address = std::string(kProviderPrefix).append(provider);
    return {};
  }
  submission.address = address;
  const std::string start = submission.group + " is moderated, and ";
  if (const std::string_view hierarchy = closed.of(submission.group); line == 0 && !hierarchy.empty())
    return start + "no line of this site's moderators file names its private hierarchy, " + std::string(hierarchy);
  if (line == 0) return start + "no line of this site's moderators file names its moderator";
  if (address.empty())
    return start + "its name makes no mail address with line " + std::to_string(line) + " of the moderators file";
  if (address == kLocalModerators || terms.whyNoMail.empty()) return {};
  return start + terms.whyNoMail + "; mail the article to " + address + " yourself";
}

std::string submissionText(std::string_view proto, const Headers& completed, std::string_view address,
                           const ModerationTerms& terms) {
  const bool mailed = address != kLocalModerators;
  std::string text;
  if (mailed) {
    if (!address.starts_with(kProviderPrefix)) appendHeader(text, "To", address);
    for (const std::string& group : terms.approvedFor) appendHeader(text, "X-Approved-For", group);
  }
  for (const auto& [name, value] : listHeaders(proto)) {
    const std::string key = lowered(name);
    if (key != "injection-date" && !(mailed && isKeptOutOfMail(key))) appendHeader(text, name, value);
  }
  if (findHeader(proto, "Message-ID").empty()) appendHeader(text, "Message-ID", completed[Field::messageId]);
  if (findHeader(proto, "Date").empty()) appendHeader(text, "Date", completed[Field::date]);
  return text.append("\n").append(splitArticle(proto).second);
}

std::string withCurrentDates(std::string_view proto, const std::string& now) {
  std::string text;
  for (const auto& [name, value] : listHeaders(proto)) {
    const bool stale =
        equalsIgnoringCase(name, "Date") && parseDate(now).value_or(0) - parseDate(value).value_or(0) >= kStaleAfter;
    if (stale) appendHeader(text, "Date", now);
    appendHeader(text, stale ? "X-Original-Date" : name, value);
  }
  appendHeader(text, "Injection-Date", now);
  return text.append("\n").append(splitArticle(proto).second);
}

}  // namespace tidings
