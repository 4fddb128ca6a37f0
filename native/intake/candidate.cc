#include "intake/candidate.h"

#include "article/cancel_lock.h"
#include "article/date.h"
#include "article/message_id.h"

namespace tidings {

void Candidate::read(std::string_view article, bool wasSalvaged) {
  bytes = article;
  salvaged = wasSalvaged;
  verdict = headers.parse(article, limits_);
  detail = headers.problem();
  hash = hashMessageId(key_, id());
  if (verdict != Verdict::accepted) return;
  date = parseDate(headers[headers.has(Field::injectionDate) ? Field::injectionDate : Field::date]);
  const auto explicitExpiry = headers.has(Field::expires) ? parseDate(headers[Field::expires]) : std::nullopt;
  expires = explicitExpiry ? std::max<int64_t>(*explicitExpiry, 1) : 0;
  target = headers.has(Field::control) || headers.has(Field::supersedes) ? targetOf(headers) : std::string_view();
  if (target.empty()) return;
  targetHash = hashMessageId(key_, target);
  keys = printsOfKeys(key_, headers[Field::cancelKey]);
  targetSequence = 0;
}

void Candidate::refuse(std::string_view messageId, Verdict why, std::string words) {
  bytes = {};
  salvaged = false;
  ownId = messageId;
  hash = hashMessageId(key_, messageId);
  reject(why, std::move(words));
}

bool Candidate::reject(Verdict why, std::string words) {
  verdict = why;
  detail = std::move(words);
  return false;
}

std::string Candidate::controlGroup() const {
  std::string_view control = headers[Field::control];
  return "control." + lowered(takeWord(control));
}

void Candidate::refuseForSize(std::string_view messageId, uint64_t size) {
  refuse(messageId, Verdict::tooBig,
         "it is " + std::to_string(size) + " bytes; the limit is " + std::to_string(limits_.articleBytes) +
             " (max-article-bytes)");
}

}  // namespace tidings
