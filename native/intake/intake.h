// Articles in. Whatever their source, they all go this way:
//
//   1. upload, post       A source finds articles in its bytes. So do nntp/receiver, nntp/fetcher and transfer/import.
//   2. candidate          Prepare: each is parsed and its Message-ID is hashed. This needs nothing of the store.
//   3. article_batcher    Up to 256 are gathered, and the filters look at each. Then they are committed in one
//                         transaction, within the disk budget. The filter script sees the new ones between
//                         transactions.
//   4. filer              Commit: is it new, in time and wanted, and does no filter refuse it? Then it is numbered,
//   routed
//                         and appended.
//        placement          which groups it goes into: its homes
//        cancels            what it does to an article that it cancels or supersedes
//   5.                    The source waits for the store to be durable, and only then acknowledges.
//
// This class has what all sources of one site share. Thread-safe.
#pragma once

#include "intake/claims.h"
#include "intake/filter_hits.h"
#include "intake/post.h"
#include "intake/seen_by_inn.h"
#include "intake/upload.h"
#include "site/event_log.h"
#include "site/policy.h"

namespace tidings {

class Intake {
 public:
  Intake(Store& store, const Settings& settings, const Policy& policy, Events& events)
      : store_(store), settings_(settings), policy_(policy), events_(events), claims_(settings.clock) {}

  // These two are in upload.cc and post.cc. They return once everything that they acknowledge is durable.
  // An upload may throw StoppedPartWay<Receipt>.
  Receipt upload(Source& source, const Origin& origin, const Listener& listener, Stopwatch& watch);
  // Completes a proto-article, and files it or hands it back for its moderator.
  Posted post(const Origin& origin, const Poster& poster, std::string_view text, Stopwatch& watch,
              const ModerationTerms& terms = {});

  [[nodiscard]] const Limits& limits() const { return settings_.limits; }
  [[nodiscard]] std::optional<int64_t> seenByInn(const ReadView& view, std::string_view id) const {
    return tidings::seenByInn(view, policy_, settings_.clockGuard(), id);
  }
  Claims& claims() { return claims_; }

  FilterHits& filterHits() { return filterHits_; }

 private:
  friend class ArticleBatcher;

  // What would become of an article, without filing it.
  Posted rehearse(Origin origin, std::string_view article, Stopwatch& watch);

  Store& store_;
  const Settings& settings_;
  const Policy& policy_;
  Events& events_;
  Claims claims_;
  FilterHits filterHits_;
};

}  // namespace tidings
