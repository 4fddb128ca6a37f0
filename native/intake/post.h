// Posting: the duties of an injecting agent (RFC 5537 section 3.5).
#pragma once

#include <memory>

#include "intake/candidate.h"
#include "intake/submission.h"
#include "policy/grant.h"

namespace tidings {

// What INN made a post's lock from.
struct InnLock {
  std::string secret;
  std::string name;  // empty for an admin's lock
};

struct Poster {
  std::string name;
  bool trusted = false;  // may post anywhere, approve, and send any control message
  bool signedIn = true;  // otherwise the name is shared with strangers, and so opens no lock
  std::shared_ptr<Grant> mayPost = std::make_shared<Grant>();
  std::shared_ptr<Grant> mayApprove = std::make_shared<Grant>(Patterns(), PrivateHierarchies());
  std::vector<InnLock> innLocks{};  // NOLINT(readability-redundant-member-init): so that it may be left out of a list
};

struct Posted {
  Verdict verdict = Verdict::accepted;
  std::string id;
  std::string detail;
  std::vector<std::string> links;
  // Of a post that is sound but for its approval. Nothing of it is stored or noted: the caller takes it from here.
  std::optional<Submission> submission;
};

}  // namespace tidings
