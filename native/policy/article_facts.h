// What flags ask about an article. Each is worked out when it is first asked for, and once for all the feeds.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "policy/feed_flags.h"
#include "policy/routing.h"

namespace tidings {

class ArticleFacts {
 public:
  explicit ArticleFacts(const Routing& given) : routing(given) {}

  // As INN reads Path: the last entry, diagnostics and what follows .POSTED count too.
  const std::vector<std::string_view>& pathEntries();
  // As INN 2.7 counts: with CRLF line ends, and with a leading dot doubled only on the body's first line.
  uint64_t wireBytes();
  uint64_t followupGroups();
  uint64_t hashFor(const HashShare& share);
  bool isControl();
  // An approved newgroup, rmgroup or checkgroups.
  bool isGroupControl();
  // The first word of Injection-Info, or else of X-Trace.
  std::optional<std::string_view> originator();

  const Routing& routing;

 private:
  enum class Header : uint8_t { messageId, control, approved, followupTo, injectionInfo, xTrace, count };

  std::string_view header(Header which);

  std::optional<std::array<std::string_view, static_cast<size_t>(Header::count)>> headers_;
  std::optional<std::vector<std::string_view>> pathEntries_;
  std::optional<uint64_t> wireBytes_;
  std::optional<std::array<unsigned char, 16>> md5_;
};

// The first of an entry's flags that keeps the article from it, if any does. Only `asInInn` do sizes count CRLF.
std::optional<Decision> objectionOfFlags(const FeedFlags& flags, bool asInInn, ArticleFacts& facts);

}  // namespace tidings
