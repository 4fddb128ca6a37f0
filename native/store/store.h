// The article log and its catalog, under one lock. Each change is appended to the log and applied to
// the catalog at once, so the catalog runs ahead of the disk: nothing learnt from it may be told to
// anyone before awaitDurable(), which view() does by itself.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "article/rewrite.h"
#include "log/log_writer.h"
#include "store/recovery.h"
#include "store/space.h"

namespace tidings {

struct StoreOptions {
  uint32_t segmentBytes = uint32_t{64} << 20;
  uint64_t checkpointBytes = uint64_t{256} << 20;  // of log between checkpoints, and so the most a start replays
  Budget budget;
  bool repairing = false;
};

class Store {
 public:
  // Holds the store's lock. Keep it for well under a millisecond where possible, and never wait for the disk with it.
  class Access {
   public:
    explicit Access(Store& store);

    Catalog* operator->() const { return store_.catalog_.get(); }
    Catalog& operator*() const { return *store_.catalog_; }

    void file(ArticleRecord& record, const Rewrite& rewrite);
    void remember(std::span<const Remembered> ids);
    void defineGroups(const Definitions& definitions);
    void defineSites(const Definitions& definitions);
    uint64_t acknowledge(const Acknowledgement& acknowledgement);
    uint64_t discard(const Acknowledgement& range);
    void requeue(uint32_t site, std::span<const uint64_t> sequences);
    void mark(std::span<const Mark> marks);
    // Copies a record to the end of the log, unless its article has gone meanwhile.
    void move(const ArticleRecord& record);

   private:
    Position append(RecordType type, std::string_view payload);

    Store& store_;
    std::unique_lock<std::mutex> lock_;
  };

  Store(FileSystem& disk, std::string folder, const StoreOptions& options);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  // Leaves the files as a crash would.
  ~Store() { stop(); }

  // Runs `look(access)`, and returns its result once all that it could have seen or changed is durable.
  template <typename Look>
  auto view(Look look) {
    Position end;
    auto result = [&] {
      Access access(*this);
      auto seen = look(access);
      end = log_.end();
      return seen;
    }();
    log_.awaitDurable(end);
    return result;
  }

  void awaitDurable() { log_.awaitDurable(log_.end()); }
  void awaitRoom() { log_.awaitRoom(); }
  // For a long job to call between two spells with the lock, which is not fair by itself.
  void giveWay() const;
  Room room() { return space_.measure(segments_.totalBytes()); }
  // Keeps the reserve and the size of segments in step with the log and the budget.
  void tendSpace();

  // `force` is for a catalog that holds what no record says. Returns the position that it stands for.
  Position checkpoint(bool force = false);
  // Takes a checkpoint, and hard-links the files that make up the store at that position into an empty folder.
  // The last segment may go on growing past the position.
  Position snapshot(const std::string& folder);
  // Held while segments are deleted.
  [[nodiscard]] std::unique_lock<std::mutex> steadyFiles() { return std::unique_lock(deleting_); }
  // Segments before this one are not needed by a start.
  [[nodiscard]] uint32_t firstReplayed() const { return firstReplayed_; }
  // Asks for one in the background.
  void checkpointSoon();
  // Writes a last checkpoint if it can. Every later call throws TryLater.
  void close();
  // Empty unless the store must be opened afresh.
  std::string failure() { return log_.failure(); }
  // Empty unless the last background checkpoint failed. The log still has everything then.
  std::string checkpointFailure();

  [[nodiscard]] const Identity& identity() const { return identity_; }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  Segments& segments() { return segments_; }
  LogWriter& log() { return log_; }
  Space& space() { return space_; }

 private:
  void grew(size_t bytes);
  Position writeCheckpoint(bool force);
  void checkpointInBackground();
  void stop();

  FileSystem& disk_;
  const std::string folder_;
  const StoreOptions options_;
  const Identity identity_;
  Space space_;
  Segments segments_;
  Recovered recovered_;
  std::unique_ptr<Catalog> catalog_;
  LogWriter log_;

  std::mutex mutex_;
  std::atomic<int> waiting_ = 0;
  uint64_t sinceCheckpoint_ = 0;

  std::mutex deleting_;  // taken before checkpointing_
  std::mutex checkpointing_;
  Position checkpointed_;
  std::atomic<uint32_t> firstReplayed_;

  std::mutex background_;
  std::condition_variable wake_;
  bool checkpointWanted_ = false;
  bool stopping_ = false;
  std::string checkpointFailure_;
  std::thread thread_;
};

}  // namespace tidings
