// Cancel-Key and Cancel-Lock (RFC 8315). Locks are compared by their prints: 64 bits of a hash under the site's secret.
#pragma once

#include <string>
#include <vector>

#include "article/headers.h"
#include "system/siphash.h"

namespace tidings {

// The Message-ID that a cancel or a Supersedes header names; empty if there is none.
std::string_view targetOf(const Headers& headers);

std::vector<uint64_t> printsOfLocks(const Hash128& secret, std::string_view cancelLock);
// Of the locks that the first eight usable keys open.
std::vector<uint64_t> printsOfKeys(const Hash128& secret, std::string_view cancelKey);
bool opensAny(const std::vector<uint64_t>& keys, const std::vector<uint64_t>& locks);

// As they stand in a header. Only the holder of the secret can make the key.
std::string keyFor(const Hash128& secret, std::string_view owner, const Hash128& article);
std::string lockFor(std::string_view key);
// As RFC 8315 section 4 recommends, and INN does: an HMAC of the owner's name and the Message-ID.
std::string hmacKeyFor(std::string_view scheme, std::string_view secret, std::string_view owner, std::string_view id);

}  // namespace tidings
