#include "store/store.h"

#include "catalog/checkpoint.h"

namespace tidings {

Store::Lock::Lock(Store& store) : store_(store), lock_(store.mutex_, std::try_to_lock) {
  if (!lock_.owns_lock()) {
    ++store.waiting_;
    lock_.lock();
    --store.waiting_;
  }
  if (const std::string failure = store.failure(); !failure.empty()) throw TryLater(failure);
}

Store::Store(FileSystem& disk, std::string folder, StoreOptions options)
    : disk_(disk),
      folder_(std::move(folder)),
      options_(std::move(options)),
      ownership_(lockStore(disk_, folder_)),
      identity_(openIdentity(disk_, folder_)),
      space_(disk_, folder_, options_.budget),
      segments_(disk_, folder_ + "/log", identity_.key),
      recovered_(recover(disk_, folder_, segments_, options_.repairing)),
      catalog_(std::move(recovered_.catalog)),
      log_(segments_, {disk_, folder_}, {recovered_.end, catalog_->totals.nextSequence},
           space_.segmentBytes(options_.segmentBytes)),
      growth_{{recovered_.end, catalog_->totals.nextSequence}},
      checkpointed_(recovered_.foundDamage ? Position{0, 0} : recovered_.checkpoint),
      firstReplayed_(checkpointed_.segment) {
  log_.refuseChanges(options_.copy.refusal);
  loadInnHistory();
  for (const auto& [number, file] : segments_.files()) {
    if (file.compressed || file.remote()) markAsCompressed();  // a repair or a restore has written the identity afresh
    if (file.compressed) clearTaint(number, file);
  }
  if (recovered_.foundDamage) checkpoint();
  if (recovered_.end.segment != checkpointed_.segment) checkpointSoon();
  thread_ = std::thread([this] { checkpointInBackground(); });
}

void Store::markAsCompressed() {
  if (!markedAsCompressed_) writeIdentity(disk_, folder_, identity_, true);
  markedAsCompressed_ = true;
}

void Store::clearTaint(uint32_t segment, const SegmentFile& file) {
  readAhead([&](const ReadView& /*view*/) {
    if (catalog_->occupancy.of(segment).liveBytes == file.keptBytes) catalog_->occupancy.tainted.erase(segment);
  });
}

void Store::noteGrowth() {
  if (growth_.back().sequence != catalog_->totals.nextSequence) {
    durableSequence();
    growth_.push_back({log_.end(), catalog_->totals.nextSequence});
  }
  if (log_.appended() - checkpointAskedAt_ < options_.checkpointBytes) return;
  checkpointAskedAt_ = log_.appended();
  checkpointSoon();
}

uint64_t Store::durableSequence() {
  const Position durable = log_.durable();
  while (growth_.size() > 1 && growth_[1].position <= durable) growth_.pop_front();
  return growth_.front().sequence;
}

void Store::giveWay() const {
  for (int naps = 0; naps < 10 && waiting_ > 0; ++naps) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

Room Store::room() {
  const auto written = static_cast<int64_t>(log_.written());
  const uint64_t localBytes = segments_.localBytes();
  Room room = space_.measure(segments_.totalBytes());
  room.appendedLimit = written + room.bytes;
  if (const auto local = limits_.localRoom(localBytes)) room.localLimit = written + *local;
  room.mostAwaited = limits_.mostAwaited();
  return room;
}

void Store::awaitNumbers(std::span<const Link> links) {
  const auto reserved = [&] {
    requireWritable();
    return mayGive(links) || !failure().empty();
  };
  if (limits_.await(reserved)) return;
  throw TryLater(
      "a group has used up the numbers that are reserved in the object store; articles are taken again as "
      "soon as the site has been copied there");
}

void Store::awaitLocalRoom(uint64_t bytes) {
  if (options_.copy.localBytes == 0) return;
  if (!limits_.await([&] { return room().fitsLocally(log_.appended(), bytes) || !failure().empty(); }))
    limits_.setStalled(true);
}

void Store::awaitSpace(uint64_t bytes, std::chrono::milliseconds patience) {
  awaitDurable();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    space_.turnedAway(bytes);
    const Room now = room();
    if (!now.full) return;
    if (std::chrono::steady_clock::now() >= deadline || !failure().empty()) throw TryLater(now.whyFull());
  }
}

void Store::tendSpace() {
  const uint64_t totalBytes = segments_.totalBytes();
  space_.noteRemote(totalBytes - std::min(totalBytes, segments_.localBytes()));
  space_.keepReserve(totalBytes);
  log_.setSegmentBytes(space_.segmentBytes(options_.segmentBytes));
}

void Store::checkpoint() {
  const std::scoped_lock one(checkpointing_);
  writeCheckpoint(false);
}

void Store::link(const std::string& folder, const std::string& part, const std::vector<std::string>& names) {
  const auto from = disk_.openFolder(folder_ + part);
  const auto to = disk_.openFolder(folder + part);
  for (const std::string& name : names) {
    if (!to->link(*from, name, name)) throw TryLater("cannot make a hard link to " + folder_ + part + "/" + name);
  }
}

void Store::linkCheckpoint(const std::string& folder) {
  link(folder, "", {"identity", "checkpoint"});
  if (disk_.exists(innHistoryPath())) link(folder, "", {std::string(InnHistory::kFileName)});
  link(folder, "/history", disk_.list(folder_ + "/history"));
}

Snapshot Store::snapshot(const std::string& folder) {
  const std::scoped_lock steady(deleting_, checkpointing_);
  const Position position = writeCheckpoint(false);
  std::vector<std::string> logs;
  for (const uint32_t number : segments_.list()) {
    const std::string path = segments_.localPathOf(number);
    if (number <= position.segment) logs.push_back(path.substr(path.rfind('/') + 1));
  }
  linkCheckpoint(folder);
  link(folder, "/log", logs);
  space_.noteSnapshot(folder, position.segment);
  SegmentFiles files = segments_.files();
  files.erase(files.upper_bound(position.segment), files.end());
  files[position.segment] = {position.offset, position.offset};
  return {position, std::move(files)};
}

Position Store::writeCheckpoint(bool force) {
  const uint64_t asked = checkpointsAsked_;
  Checkpoint checkpoint(disk_, folder_);
  const Position position = read([&](const ReadView& /*view*/) {
    const Position end = log_.end();
    if (force || end != checkpointed_) checkpoint.capture(*catalog_, end);
    checkpointAskedAt_ = log_.appended();
    return end;
  });
  const bool needed = force || position != checkpointed_;
  if (needed) checkpoint.write();
  checkpointsServed_ = asked;
  if (!needed) return position;
  checkpointed_ = position;
  ++checkpointEdition_;
  firstReplayed_ = position.segment;
  readAhead([&, kept = segments_.files()](const ReadView& /*view*/) {
    checkpoint.mapWrittenPages(*catalog_);
    std::erase_if(catalog_->occupancy.tainted,
                  [&](uint32_t segment) { return segment < position.segment && !kept.contains(segment); });
  });
  checkpoint.removeOldFiles();
  return position;
}

void Store::checkpointSoon() {
  const std::scoped_lock lock(background_);
  ++checkpointsAsked_;
  wake_.notify_one();
}

void Store::checkpointInBackground() {
  std::unique_lock lock(background_);
  for (uint64_t tried = 0;;) {
    wake_.wait(lock, [&] { return checkpointsAsked_ > tried || stopping_; });
    if (stopping_) return;
    tried = checkpointsAsked_;
    lock.unlock();
    std::string failure;
    try {
      const std::scoped_lock one(checkpointing_);
      if (checkpointsServed_ < tried) writeCheckpoint(false);  // unless someone else has meanwhile
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    checkpointFailure_ = std::move(failure);
  }
}

std::vector<std::string> Store::problems() {
  const std::scoped_lock lock(background_);
  std::vector<std::string> all;
  for (const auto& [number, problem] : segmentProblems_) {
    if (all.size() < 10) all.push_back(problem);
  }
  if (innHistoryDamaged_)
    all.push_back(innHistoryPath() +
                  " is damaged, so what INN had seen may be accepted again; migrate again, or run \"tidings check "
                  "--repair\"");
  if (!checkpointFailure_.empty())
    all.push_back("the last checkpoint failed, so the next start will take longer: " + checkpointFailure_);
  return all;
}

void Store::close() {
  try {
    checkpoint();
  } catch (const TryLater& error) {
    const std::scoped_lock lock(background_);
    checkpointFailure_ = error.what();
  }
  stop(true);
}

// Once this returns, no thread is touching the files, so they may be opened afresh.
void Store::stop(bool tidily) {
  {
    const std::scoped_lock lock(background_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
  log_.stop(tidily);
  const std::scoped_lock idle(deleting_, checkpointing_, mutex_);
  ownership_.reset();
}

}  // namespace tidings
