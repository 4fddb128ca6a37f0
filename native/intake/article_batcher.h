// Gathers one source's articles without the store's lock, and files them a turn at a time, within the disk budget.
#pragma once

#include <deque>
#include <functional>

#include "intake/filer.h"

namespace tidings {

class Turns {
 public:
  // Called under the store's lock, once a candidate has its verdict.
  using Account = std::function<void(const Catalog&, const Candidate&, const Filer&)>;

  Turns(Relay& relay, const Origin& origin, Stopwatch& watch, Account account)
      : relay_(relay), origin_(origin), watch_(watch), account_(std::move(account)), filer_(relay, origin) {}

  [[nodiscard]] bool full() const { return waiting_ == kTurnArticles; }
  // The caller fills it in, and must flush before it asks for one more than fits.
  Candidate& next();
  // Returns false if there was nothing to file. Throws TryLater if there is no room.
  bool flush();

 private:
  static constexpr size_t kTurnArticles = 256;

  Filer::Need takeTurn(size_t& done, size_t count);
  void readTarget(size_t at);
  void awaitSpace(const Candidate& candidate);

  Relay& relay_;
  const Origin& origin_;
  Stopwatch& watch_;
  Account account_;
  Filer filer_;
  std::deque<Candidate> turn_;
  size_t waiting_ = 0;
};

}  // namespace tidings
