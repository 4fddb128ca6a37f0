#include "intake/candidate.h"

#include "article/cancel_lock.h"
#include "article/date.h"

namespace tidings {

void Candidate::read(const Relay& relay, std::string_view article, bool wasSalvaged) {
  bytes = article;
  salvaged = wasSalvaged;
  verdict = headers.parse(article, relay.options.limits);
  detail = headers.problem();
  hash = relay.hashOf(id());
  if (verdict != Verdict::accepted) return;
  date = parseDate(headers[headers.has(Field::injectionDate) ? Field::injectionDate : Field::date]);
  const auto explicitExpiry = headers.has(Field::expires) ? parseDate(headers[Field::expires]) : std::nullopt;
  expires = explicitExpiry ? std::max<int64_t>(*explicitExpiry, 1) : 0;
  target = headers.has(Field::control) || headers.has(Field::supersedes) ? targetOf(headers) : std::string_view();
  if (target.empty()) return;
  targetHash = relay.hashOf(target);
  keys = printsOfKeys(relay.store.identity().key, headers[Field::cancelKey]);
  targetSequence = 0;
}

void Candidate::refuse(const Relay& relay, std::string_view messageId, Verdict why, std::string words) {
  bytes = {};
  salvaged = false;
  ownId = messageId;
  hash = relay.hashOf(messageId);
  verdict = why;
  detail = std::move(words);
}

void Candidate::refuseForSize(const Relay& relay, std::string_view messageId, uint64_t size) {
  refuse(relay, messageId, Verdict::tooBig,
         "it is " + std::to_string(size) + " bytes; the limit is " + std::to_string(relay.options.limits.articleBytes) +
             " (max-article-bytes)");
}

}  // namespace tidings
