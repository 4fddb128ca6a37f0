// Who posted an article, and where, as its headers say. Each answer is a view into the article, and is empty if they do
// not say.
#pragma once

#include "article/headers.h"

namespace tidings {

// Out of `Name <address>` or `address (Name)`.
std::string_view addressIn(std::string_view from);

// The posting-account of Injection-Info. It has a meaning only together with the injecting site.
std::string_view postingAccount(std::string_view article);

// The posting-host of Injection-Info, or else NNTP-Posting-Host.
std::string_view postingHost(std::string_view article);

// The site that Injection-Info names; or else the entry of Path before .POSTED, or else the one before the last.
std::string_view injectingSite(std::string_view article, const Headers& headers);

}  // namespace tidings
