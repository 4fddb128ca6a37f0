#include "article/cancel_lock.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "article/ascii.h"
#include "article/message_id.h"
#include "system/bytes.h"

namespace tidings {
namespace {

constexpr size_t kMostKeys = 8;
constexpr size_t kMostLocks = 64;

const EVP_MD* digestNamed(std::string_view scheme) {
  if (scheme == "sha256") return EVP_sha256();
  if (scheme == "sha1") return EVP_sha1();
  if (scheme == "sha512") return EVP_sha512();
  if (scheme == "sha384") return EVP_sha384();
  return scheme == "sha224" ? EVP_sha224() : nullptr;
}

std::string inBase64(const unsigned char* bytes, size_t count) {
  std::array<unsigned char, 2 * EVP_MAX_MD_SIZE> text{};
  return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), bytes, static_cast<int>(count))};
}

// Removes and returns the next word that is not within a comment.
std::string_view takeElement(std::string_view& text) {
  for (size_t depth = 0; !text.empty() && (depth > 0 || text[0] == '(' || isSpace(text[0])); text.remove_prefix(1)) {
    if (text[0] == '(') ++depth;
    if (text[0] == ')') --depth;
    if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
  }
  const std::string_view element = text.substr(0, text.find_first_of(" \t\r\n("));
  text.remove_prefix(element.size());
  return element;
}

}  // namespace

std::string_view targetOf(const Headers& headers) {
  std::string_view words = headers[headers.has(Field::control) ? Field::control : Field::supersedes];
  if (headers.has(Field::control) && !equalsIgnoringCase(takeWord(words), "cancel")) return {};
  const std::string_view id = takeWord(words);
  return isMessageId(id) ? id : std::string_view();
}

// What is hashed is the key's text, not the bytes that it stands for.
std::string lockFor(std::string_view key) {
  const std::string scheme = lowered(takeUntil(key, ':'));
  const EVP_MD* kind = digestNamed(scheme);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (kind == nullptr || key.empty() || EVP_Digest(key.data(), key.size(), digest.data(), &size, kind, nullptr) != 1)
    return {};
  return scheme + ":" + inBase64(digest.data(), size);
}

std::vector<uint64_t> printsOfLocks(const Hash128& secret, std::string_view cancelLock) {
  std::vector<uint64_t> prints;
  while (!cancelLock.empty() && prints.size() < kMostLocks) {
    std::string_view lock = takeElement(cancelLock);
    const std::string scheme = lowered(takeUntil(lock, ':'));
    if (!lock.empty()) prints.push_back(siphash(secret, scheme + ":" + std::string(lock)).low);
  }
  return prints;
}

std::vector<uint64_t> printsOfKeys(const Hash128& secret, std::string_view cancelKey) {
  std::vector<uint64_t> prints;
  while (!cancelKey.empty() && prints.size() < kMostKeys) {
    const std::string lock = lockFor(takeElement(cancelKey));
    if (!lock.empty()) prints.push_back(siphash(secret, lock).low);
  }
  return prints;
}

bool opensAny(const std::vector<uint64_t>& keys, const std::vector<uint64_t>& locks) {
  return std::ranges::find_first_of(keys, locks) != keys.end();
}

std::string hmacKeyFor(std::string_view scheme, std::string_view secret, std::string_view owner, std::string_view id) {
  const std::string subject = std::string(owner).append(id);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  HMAC(digestNamed(scheme), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(subject.data()), subject.size(), digest.data(), &size);
  return std::string(scheme) + ":" + inBase64(digest.data(), size);
}

std::string keyFor(const Hash128& secret, std::string_view owner, const Hash128& article) {
  const std::string subject = std::string(bytesOf(article)).append(owner);
  const std::array halves = {siphash(secret, "key 1 " + subject), siphash(secret, "key 2 " + subject)};
  return "sha256:" + inBase64(reinterpret_cast<const unsigned char*>(halves.data()), sizeof halves);
}

}  // namespace tidings
