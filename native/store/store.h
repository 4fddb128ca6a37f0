// The article log and its catalog, and the one way to both. Thread-safe.
//
//   ReadView       asks questions            store/read_view.h
//   Transaction    makes changes             store/transaction.h
//   Cursor         walks many entries        store/cursor.h
//   Follower       keeps up with new ones    store/follower.h
//   ArticleReader  fetches the bytes         store/article_reader.h; for a long article, store/article_stream.h
//
// A change reaches the catalog at once and the disk a moment later. read() and write() wait for the disk, so what they
// return may be told to anyone. Other threads wait while a function passed to the store runs, so it should take well
// under a millisecond, and must not wait for the disk or open another view.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "article/message_id.h"
#include "store/copy_limits.h"
#include "store/recovery.h"
#include "store/transaction.h"
#include "system/spill.h"

namespace tidings {

struct StoreOptions {
  uint32_t segmentBytes = uint32_t{64} << 20;
  uint64_t checkpointBytes = uint64_t{256} << 20;  // of log between checkpoints, and so the most a start replays
  Budget budget;
  bool repairing = false;
  CopyOptions copy;
};

struct Snapshot {
  Position position;
  SegmentFiles segments;  // what the files up to that position should be
};

// Since the store was opened.
struct WriteStatistics {
  uint64_t syncs = 0;
  double syncSeconds = 0;
  size_t spareBytes = 0;  // of buffers kept for reuse
};

class Store {
 public:
  Store(FileSystem& disk, std::string folder, StoreOptions options);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  // Leaves the files as a crash would.
  ~Store() { stop(false); }

  // Returns `look(view)`, once all that it could have seen is durable.
  template <typename Look>
  auto read(Look look) {
    return durably([&](const ReadView& view) { return look(view); });
  }

  // Returns `change(transaction)`, once that is durable. On a full disk it may use the reserve.
  template <typename Change>
  auto write(Change change) {
    room();
    return durably(change);
  }

  // These two do not wait, so that many calls can share one sync. Whatever the caller tells anyone must wait for
  // awaitDurable().
  template <typename Look>
  auto readAhead(Look look) {
    return writeAhead([&](const ReadView& view) { return look(view); });
  }

  template <typename Change>
  auto writeAhead(Change change) {
    const Lock lock(*this);
    Transaction transaction(*catalog_, log_);  // NOLINT(misc-const-correctness): some callers only read
    try {
      return change(transaction);
    } catch (const BadData& damage) {  // in a mapped page of history, which the next start rebuilds or names
      log_.abandon(damage.what());
      throw TryLater(damage.what());
    }
  }

  // Places in the log: after the last change, and after the last one that is durable.
  Position end() { return log_.end(); }
  Position durable() { return log_.durable(); }
  void awaitDurable() { log_.awaitDurable(log_.end()); }
  void awaitDurable(Position position) { log_.awaitDurable(position); }
  // Starts the sync without waiting for it.
  void requestDurable(Position position) { log_.requestDurable(position); }
  // Back-pressure: waits while the disk lags too far behind.
  void awaitWriter() { log_.awaitRoom(); }

  Room room();
  // Waits until an article of this size fits, and has the next expire make room for it. Throws TryLater if it does not.
  void awaitSpace(uint64_t bytes, std::chrono::milliseconds patience);
  // These two wait for the copy in the bucket. Without the numbers it throws TryLater; without the room it goes on.
  void awaitNumbers(std::span<const Link> links);
  void awaitLocalRoom(uint64_t bytes);
  bool mayGive(std::span<const Link> links) { return !limits_.numbers || limits_.numbers->cover(links); }
  // Whether an article's bytes are only in the bucket. It may be called within a view.
  bool isRemote(const Found& found) {
    return segments_.fileOf(found->position.segment).value_or(SegmentFile{}).remote();
  }
  // Throws TryLater on a standby, and on a site that has been replaced.
  void requireWritable() { log_.requireWritable(); }
  // What other files may take of a volume without using up the store's room. `urgent` is for expire's own.
  uint64_t spareOn(const Volume& volume, bool urgent) { return space_.spareOn(volume, urgent); }
  [[nodiscard]] bool isOn(const Volume& volume) const { return space_.isOn(volume); }
  Budget budget() { return space_.budget(); }
  void setBudget(const Budget& budget) { space_.setBudget(budget); }
  // Keeps the reserve and the size of segments in step with the log and the budget.
  void tendSpace();

  // These three return once the change is durable. They are in store_inn_history.cc.
  void replaceInnHistory(const InnHistory::Fill& fill);
  // Returns whether it had that ID.
  bool forgetInInnHistory(std::string_view messageId);
  // If it has nothing as late as that time, in seconds.
  void dropInnHistoryBefore(int64_t time);

  void checkpoint();
  // Asks for one in the background.
  void checkpointSoon();
  // Takes a checkpoint, and hard-links the files that make up the store at that position into an empty folder.
  // The last segment may go on growing past the position.
  Snapshot snapshot(const std::string& folder);
  // Writes a last checkpoint if it can. Every later call throws TryLater.
  void close();

  // Empty unless the store must be opened afresh.
  std::string failure() { return log_.failure(); }
  // What is wrong with its files, though it can go on.
  std::vector<std::string> problems();
  // Looks for files that have been removed or cut, a few hundred at each call. It writes again what it has in memory.
  // Without its newest segment the store fails. Returns the sequence number before which history is durable.
  uint64_t inspectFiles();
  WriteStatistics statistics() { return {log_.syncs(), log_.syncSeconds(), log_.spareBytes()}; }

  [[nodiscard]] const Identity& identity() const { return identity_; }
  // What history knows a Message-ID by.
  [[nodiscard]] Hash128 hashOf(std::string_view messageId) const { return hashMessageId(identity_.key, messageId); }
  [[nodiscard]] Scratch scratch() const { return {&disk_, folder_ + "/scratch"}; }

 private:
  friend class ArticleReader;
  friend class ArticleStream;
  friend class Compactor;
  friend class Cursor;
  friend class Follower;
  friend class LogCopy;
  friend class LogMirror;
  friend class Reclaimer;
  friend class Repair;
  friend class SegmentCompressor;

  // Throws TryLater if the store has failed.
  class Lock {
   public:
    explicit Lock(Store& store);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { store_.noteGrowth(); }

   private:
    Store& store_;
    std::unique_lock<std::mutex> lock_;
  };

  // Entries of history before `sequence` are durable once the log is up to `position`.
  struct Growth {
    Position position;
    uint64_t sequence;
  };

  template <typename Work>
  auto durably(Work work) {
    if constexpr (std::is_void_v<std::invoke_result_t<Work, Transaction&>>) {
      durably([&](Transaction& transaction) { return work(transaction), true; });
    } else {
      auto [result, end] = writeAhead([&](Transaction& transaction) {
        auto made = work(transaction);
        return std::pair(std::move(made), log_.end());
      });
      log_.awaitDurable(end);
      return std::move(result);
    }
  }

  // These two need the lock.
  void noteGrowth();
  uint64_t durableSequence();
  // For a long job to call between two steps, since the lock is not fair by itself.
  void giveWay() const;
  // `force` is for a catalog that was mended, and so holds what no record says. Returns the position it stands for.
  Position writeCheckpoint(bool force);
  void checkpointInBackground();
  // Hard-links the files of the last checkpoint into a folder. It needs checkpointing_.
  void linkCheckpoint(const std::string& folder);
  void link(const std::string& folder, const std::string& part, const std::vector<std::string>& names);
  [[nodiscard]] std::string innHistoryPath() const { return folder_ + "/" + std::string(InnHistory::kFileName); }
  void loadInnHistory();
  // These two need checkpointing_.
  void writeInnHistory(const InnHistory::Fill& fill);
  void useInnHistory(std::shared_ptr<const InnHistory> history);
  // Makes earlier releases refuse the store. It needs deleting_.
  void markAsCompressed();
  // A compressed file that is durable, and holds none but stored articles, has nothing left to erase.
  void clearTaint(uint32_t segment, const SegmentFile& file);
  void inspectSegments();
  void rewriteLostFiles();
  void stop(bool tidily);

  FileSystem& disk_;
  const std::string folder_;
  const StoreOptions options_;
  std::unique_ptr<FileLock> ownership_;
  const Identity identity_;
  Space space_;
  CopyLimits limits_{disk_, folder_, options_.copy};
  Segments segments_;
  Recovered recovered_;
  std::unique_ptr<Catalog> catalog_;
  LogWriter log_;

  std::mutex mutex_;
  std::atomic<int> waiting_ = 0;
  std::deque<Growth> growth_;       // all but the first are not yet known to be durable
  uint64_t checkpointAskedAt_ = 0;  // the log's count of appended bytes then

  std::mutex deleting_;  // held while segments are deleted or replaced; taken before checkpointing_
  bool markedAsCompressed_ = identitySaysCompressed(disk_, folder_);
  std::mutex checkpointing_;
  Position checkpointed_;
  uint64_t checkpointsServed_ = 0;               // of those asked for
  std::atomic<uint64_t> checkpointEdition_ = 0;  // rises whenever its files change
  std::atomic<uint32_t> firstReplayed_;          // segments before this one are not needed by a start

  std::mutex background_;
  std::condition_variable wake_;
  std::atomic<uint64_t> checkpointsAsked_ = 0;
  bool stopping_ = false;
  std::string checkpointFailure_;
  std::atomic<bool> innHistoryDamaged_ = false;
  std::map<uint32_t, std::string> segmentProblems_;
  uint32_t inspected_ = 0;  // the segment that was last looked at
  std::thread thread_;
};

}  // namespace tidings
