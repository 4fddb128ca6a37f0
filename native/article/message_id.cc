#include "article/message_id.h"

#include <array>

#include "article/ascii.h"
#include "system/bytes.h"

namespace tidings {

bool isMessageId(std::string_view id) {
  if (id.size() < 5 || id.size() > kMaxMessageId || id.front() != '<' || id.back() != '>') return false;
  const std::string_view inner = id.substr(1, id.size() - 2);
  const auto allowed = [](char c) { return static_cast<uint8_t>(c) > 32 && static_cast<uint8_t>(c) < 127 && c != '>'; };
  return std::ranges::all_of(inner, allowed) && inner.find('@', 1) < inner.size() - 1;
}

Hash128 hashMessageId(const Hash128& key, std::string_view id) {
  id = trim(id);
  const size_t at = id.rfind('@');
  if (at == std::string_view::npos || id.size() > kMaxMessageId) return siphash(key, id);
  std::array<char, kMaxMessageId> folded;
  put(folded.data(), id);
  for (size_t i = at; i < id.size(); ++i) folded[i] = toLower(folded[i]);
  return siphash(key, {folded.data(), id.size()});
}

}  // namespace tidings
