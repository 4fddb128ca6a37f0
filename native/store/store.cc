#include "store/store.h"

#include "catalog/checkpoint.h"

namespace tidings {

Store::Access::Access(Store& store) : store_(store), lock_(store.mutex_, std::try_to_lock) {
  if (!lock_.owns_lock()) {
    ++store.waiting_;
    lock_.lock();
    --store.waiting_;
  }
  if (const std::string failure = store.failure(); !failure.empty()) throw TryLater(failure);
}

void Store::Access::file(ArticleRecord& record, const Rewrite& rewrite) {
  record.head.size = static_cast<uint32_t>(rewrite.size());
  const size_t bytes = record.measure();
  const Position position =
      store_.log_.append(RecordType::article, bytes, [&](char* payload) { rewrite.copyTo(record.encode(payload)); });
  store_.catalog_->addArticle(record, position, recordSize(bytes));
  store_.grew(bytes);
}

void Store::Access::remember(std::span<const Remembered> ids) {
  if (ids.empty()) return;
  append(RecordType::remembered, bytesIn(ids));
  for (const Remembered& id : ids) store_.catalog_->remember(id);
}

void Store::Access::defineGroups(const Definitions& definitions) {
  append(RecordType::groups, definitions.encode());
  store_.catalog_->defineGroups(definitions);
}

void Store::Access::defineSites(const Definitions& definitions) {
  append(RecordType::sites, definitions.encode());
  store_.catalog_->defineSites(definitions);
}

uint64_t Store::Access::acknowledge(const Acknowledgement& acknowledgement) {
  append(RecordType::acknowledgement, bytesOf(acknowledgement));
  return store_.catalog_->acknowledge(acknowledgement);
}

uint64_t Store::Access::discard(const Acknowledgement& range) {
  append(RecordType::drop, bytesOf(range));
  return store_.catalog_->talliedFeeds().discard(range);
}

void Store::Access::requeue(uint32_t site, std::span<const uint64_t> sequences) {
  if (sequences.empty()) return;
  append(RecordType::requeue, std::string(bytesOf(uint64_t{site})).append(bytesIn(sequences)));
  store_.catalog_->requeue(site, sequences);
}

void Store::Access::mark(std::span<const Mark> marks) {
  if (marks.empty()) return;
  append(RecordType::marks, bytesIn(marks));
  for (const Mark& mark : marks) store_.catalog_->mark(mark);
}

void Store::Access::move(const ArticleRecord& record) {
  const Found found = store_.catalog_->history.at(record.head.sequence);
  if (found && found->stored()) store_.catalog_->move(record.head.sequence, append(RecordType::moved, record.payload));
}

Position Store::Access::append(RecordType type, std::string_view payload) {
  store_.grew(payload.size());
  return store_.log_.append(type, payload.size(), [payload](char* to) { put(to, payload); });
}

Store::Store(FileSystem& disk, std::string folder, const StoreOptions& options)
    : disk_(disk),
      folder_(std::move(folder)),
      options_(options),
      identity_(openIdentity(disk_, folder_)),
      space_(disk_, folder_, options_.budget),
      segments_(disk_, folder_ + "/log", identity_.key),
      recovered_(recover(disk_, folder_, segments_, options_.repairing)),
      catalog_(std::move(recovered_.catalog)),
      log_(segments_, recovered_.end, space_.segmentBytes(options_.segmentBytes)),
      checkpointed_(recovered_.foundDamage ? Position{0, 0} : recovered_.checkpoint),
      firstReplayed_(checkpointed_.segment) {
  if (recovered_.foundDamage) checkpoint();
  checkpointWanted_ = recovered_.end.segment != checkpointed_.segment;
  thread_ = std::thread([this] { checkpointInBackground(); });
}

void Store::grew(size_t bytes) {
  sinceCheckpoint_ += bytes;
  if (sinceCheckpoint_ < options_.checkpointBytes) return;
  sinceCheckpoint_ = 0;
  checkpointSoon();
}

void Store::giveWay() const {
  for (int naps = 0; naps < 10 && waiting_ > 0; ++naps) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void Store::tendSpace() {
  space_.keepReserve(segments_.totalBytes());
  log_.setSegmentBytes(space_.segmentBytes(options_.segmentBytes));
}

Position Store::checkpoint(bool force) {
  const std::scoped_lock one(checkpointing_);
  return writeCheckpoint(force);
}

Position Store::snapshot(const std::string& folder) {
  const std::scoped_lock steady(deleting_, checkpointing_);
  const Position position = writeCheckpoint(false);
  const auto link = [&](const std::string& part, const std::vector<std::string>& names) {
    const auto from = disk_.openFolder(folder_ + part);
    const auto to = disk_.openFolder(folder + part);
    for (const std::string& name : names) {
      if (!to->link(*from, name, name)) throw TryLater("cannot make a hard link to " + folder_ + part + "/" + name);
    }
  };
  std::vector<std::string> logs;
  for (const uint32_t number : segments_.list()) {
    if (number <= position.segment) logs.push_back(numberedName(number) + ".log");
  }
  link("", {"identity", "checkpoint"});
  link("/history", disk_.list(folder_ + "/history"));
  link("/log", logs);
  return position;
}

Position Store::writeCheckpoint(bool force) {
  Checkpoint checkpoint(disk_, folder_);
  const Position position = view([&](Access& access) {
    const Position end = log_.end();
    if (force || end != checkpointed_) checkpoint.capture(*access, end);
    sinceCheckpoint_ = 0;
    return end;
  });
  if (!force && position == checkpointed_) return position;
  checkpoint.write();
  checkpointed_ = position;
  firstReplayed_ = position.segment;
  checkpoint.settle(*Access(*this));
  checkpoint.removeOldFiles();
  return position;
}

void Store::checkpointSoon() {
  const std::scoped_lock lock(background_);
  checkpointWanted_ = true;
  wake_.notify_one();
}

void Store::checkpointInBackground() {
  std::unique_lock lock(background_);
  for (;;) {
    wake_.wait(lock, [this] { return checkpointWanted_ || stopping_; });
    if (stopping_) return;
    checkpointWanted_ = false;
    lock.unlock();
    std::string failure;
    try {
      checkpoint();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    checkpointFailure_ = std::move(failure);
  }
}

std::string Store::checkpointFailure() {
  const std::scoped_lock lock(background_);
  return checkpointFailure_;
}

void Store::close() {
  try {
    checkpoint();
  } catch (const TryLater& error) {
    const std::scoped_lock lock(background_);
    checkpointFailure_ = error.what();
  }
  stop();
}

// Once this returns, no thread is touching the files, so they may be opened afresh.
void Store::stop() {
  {
    const std::scoped_lock lock(background_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
  log_.stop();
  const std::scoped_lock idle(checkpointing_, mutex_);
}

}  // namespace tidings
