// Keeps a traditional spool in step with the store, on a thread of its own. The log is the truth: nothing waits for
// the tree to be synced, and after a crash it is written again from its last mark. Thread-safe.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>

#include "store/follower.h"
#include "system/clock.h"
#include "tree/tree_files.h"

namespace tidings {

struct TreeStatus {
  uint64_t nextSequence = 0;
  std::string error;  // empty unless the last try failed
};

class SpoolTree {
 public:
  // Throws BadRequest if the folder holds something else. Any other trouble shows in status(), and is tried again.
  SpoolTree(Store& store, FileSystem& disk, std::string path);
  SpoolTree(const SpoolTree&) = delete;
  SpoolTree& operator=(const SpoolTree&) = delete;
  ~SpoolTree() { stop(); }

  // These also return when a try fails or the tree is stopped.
  void awaitComplete() { await(UINT64_MAX); }
  void awaitPruned();

  TreeStatus status();
  void stop();
  // After stop(): syncs, so that the next start has nothing to write again.
  void saveMark();

 private:
  void await(uint64_t linksGone);
  void run();
  void follow(bool asked);
  uint64_t linksGone();
  void prune();
  // Returns whether there is more.
  bool fileSome();

  Store& store_;
  FileSystem& disk_;
  const std::string path_;
  std::atomic<bool> stopping_ = false;

  // The thread's own.
  std::unique_ptr<TreeFiles> files_;
  Follower follower_{store_, 1};
  ArticleReader reader_{store_};
  uint64_t linksGoneAtStart_;
  uint64_t activeVersion_ = UINT64_MAX;
  SteadyTime activeDue_;
  SteadyTime markDue_;

  std::mutex mutex_;
  std::condition_variable changed_;
  TreeMark reached_;
  uint64_t roundsBegun_ = 0;
  uint64_t roundsEnded_ = 0;
  bool asked_ = false;
  std::string error_;
  std::thread thread_;
};

}  // namespace tidings
