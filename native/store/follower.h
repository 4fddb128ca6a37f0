// A cursor with no end, for whatever keeps up with new articles. It never asks for a sync, so it costs senders nothing.
// In history its position passes only durable entries: its owner saves that with its own work, and after a crash
// goes on from there.
#pragma once

#include <chrono>

#include "store/cursor.h"

namespace tidings {

class Follower {
 public:
  Follower(Store& store, uint64_t from) : cursor_(store, Cursor::Over::history, 0, from, UINT64_MAX) {}
  // Of the articles that are queued for a site.
  Follower(Store& store, uint64_t from, uint32_t site) : cursor_(store, Cursor::Over::feed, site, from, UINT64_MAX) {}

  [[nodiscard]] uint64_t position() const { return cursor_.position(); }
  void moveTo(uint64_t position) { cursor_.position_ = position; }

  // As Cursor::step(). Returns true if it stopped only because the step was full.
  template <typename Visit>
  bool step(Visit visit) {
    seen_ = cursor_.store_.durable();
    cursor_.advance(visit, [](const ReadView& /*view*/) {});
    return cursor_.stop_ == Cursor::Stop::atLimit;
  }

  // Whether the last step ended at an entry that was not durable yet.
  [[nodiscard]] bool aheadOfDisk() const { return cursor_.stop_ == Cursor::Stop::atDisk; }

  // Returns once more is durable than at the last step, once it is woken, or after `longest`.
  void wait(std::chrono::milliseconds longest) { cursor_.store_.log_.awaitProgress(seen_, woken_, longest); }
  // For any thread.
  void wake() { cursor_.store_.log_.wake(woken_); }

 private:
  Cursor cursor_;
  Position seen_ = cursor_.store_.durable();
  bool woken_ = false;
};

}  // namespace tidings
