#include "store/space.h"

#include <algorithm>
#include <set>

#include "system/errors.h"

namespace tidings {
namespace {

constexpr uint64_t kMebibyte = uint64_t{1} << 20;

std::string reserveIn(const std::string& folder) { return folder + "/reserve"; }

uint64_t sizeIfThere(FileSystem& disk, const std::string& path) {
  return disk.exists(path) ? disk.open(path)->size() : 0;
}

int64_t minus(uint64_t a, uint64_t b) { return static_cast<int64_t>(a) - static_cast<int64_t>(b); }

}  // namespace

std::string Room::whyFull() const {
  const std::string cause = capped ? "the spool has reached its cap (max-spool-bytes)"
                                   : "the disk is down to " + std::to_string(freeBytes / kMebibyte) +
                                         " MiB, which is kept free (min-free-bytes, and expire's reserve)";
  return cause + "; articles are taken again as soon as there is room";
}

void Space::releaseIfShort(FileSystem& disk, const std::string& folder) {
  const uint64_t reserved = sizeIfThere(disk, reserveIn(folder));
  if (reserved > 0 && disk.openFolder(folder)->volume().freeBytes < reserved / 2) disk.remove(reserveIn(folder));
}

Space::Space(FileSystem& disk, const std::string& folder, const Budget& budget)
    : disk_(disk),
      path_(reserveIn(folder)),
      folder_(disk.openFolder(folder)),
      volume_(folder_->volume()),
      budget_(budget) {
  releaseIfShort(disk, folder);
  reserved_ = sizeIfThere(disk, path_);
  reserveWanted_ = reserveFor(0);
}

// Expire writes marks and pages of history, which come to about a thirtieth of the articles they stand for.
uint64_t Space::reserveFor(uint64_t logBytes) const {
  return std::clamp(logBytes / 16 / kMebibyte * kMebibyte, std::min(4 * kMebibyte, volume_.bytes / 16), 64 * kMebibyte);
}

Room Space::measure(uint64_t logBytes) {
  const std::scoped_lock lock(mutex_);
  const uint64_t pinned = pinnedBytes();  // first, so that a snapshot that goes just now is not missing from both
  uint64_t freeBytes = folder_->volume().freeBytes;
  if (freeBytes < reserved_ / 2) {
    disk_.remove(path_);
    freeBytes += std::exchange(reserved_, 0);
  }
  reserveWanted_ = reserveFor(logBytes);
  Room room = roomWith(budget_, logBytes, freeBytes);
  if (!room.full) turnedAway_ = 0;
  room.pinnedBytes = pinned;
  room.snapshot = !snapshots_.empty();
  if (pinned > 0) room.shortfall = roomWith(budget_, logBytes, freeBytes + pinned).shortfall;
  return room;
}

Room Space::project(const Budget& budget, uint64_t logBytes, uint64_t freeBytes) {
  const std::scoped_lock lock(mutex_);
  return roomWith(budget, logBytes, freeBytes);
}

Room Space::roomWith(const Budget& budget, uint64_t logBytes, uint64_t freeBytes) const {
  Room room{.logBytes = logBytes, .freeBytes = freeBytes};
  const uint64_t reserve = reserveFor(logBytes);
  room.bytes = minus(freeBytes + reserved_, reserve + std::max(budget.minFreeBytes, reserve));
  room.reserved = reserved_ > 0 || room.bytes > 0;
  room.capped = budget.maxSpoolBytes > 0 && minus(budget.maxSpoolBytes, logBytes) < room.bytes;
  if (room.capped) room.bytes = minus(budget.maxSpoolBytes, logBytes);

  const uint64_t awaited = room.bytes < static_cast<int64_t>(turnedAway_) ? turnedAway_ : 0;
  room.full = room.bytes <= 0 || awaited > 0;
  const int64_t counted = minus(logBytes, room.capped ? 0 : remoteBytes_.load());
  const auto capacity = static_cast<uint64_t>(std::max<int64_t>(room.bytes + counted, 0));
  const uint64_t low = std::max(std::min(capacity / 20, 1024 * kMebibyte), std::min(awaited, capacity / 4));
  if (room.full || room.bytes < static_cast<int64_t>(low)) {
    room.shortfall = static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(2 * low) - room.bytes, 1));
  }
  return room;
}

void Space::noteSnapshot(const std::string& folder, uint32_t lastSegment) {
  const std::scoped_lock lock(mutex_);
  snapshots_.push_back({folder, lastSegment, {}});
}

void Space::noteDeleted(uint32_t segment, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  for (Snapshot& snapshot : snapshots_) {
    if (segment <= snapshot.lastSegment) snapshot.deleted.try_emplace(segment, bytes);  // it has only the first file
  }
}

void Space::noteDraft(uint64_t bytesBefore, uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  draftBytes_ += bytes - bytesBefore;
}

uint32_t Space::lastPinned() {
  const std::scoped_lock lock(mutex_);
  return snapshots_.empty() ? 0 : snapshots_.back().lastSegment;
}

uint64_t Space::pinnedBytes() {
  std::erase_if(snapshots_, [this](const Snapshot& snapshot) { return !disk_.exists(snapshot.folder); });
  std::set<std::pair<uint32_t, uint64_t>> deleted;
  for (const Snapshot& snapshot : snapshots_) deleted.insert(snapshot.deleted.begin(), snapshot.deleted.end());
  uint64_t bytes = draftBytes_;
  for (const auto& [segment, size] : deleted) bytes += size;
  return bytes;
}

void Space::keepReserve(uint64_t logBytes) {
  const std::scoped_lock lock(mutex_);
  const uint64_t wanted = reserveFor(logBytes);
  if (wanted == reserved_ || folder_->volume().freeBytes + reserved_ < 2 * wanted) return;
  try {
    const auto file = reserved_ > 0 && reserved_ < wanted ? disk_.open(path_) : disk_.create(path_);
    file->allocate(wanted);
    reserved_ = wanted;
  } catch (const TryLater&) {
    reserved_ = sizeIfThere(disk_, path_);  // something else took the room first
  }
}

void Space::turnedAway(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  turnedAway_ = bytes;
}

Budget Space::budget() {
  const std::scoped_lock lock(mutex_);
  return budget_;
}

void Space::setBudget(const Budget& budget) {
  const std::scoped_lock lock(mutex_);
  budget_ = budget;
}

uint32_t Space::segmentBytes(uint32_t most) {
  const uint64_t cap = budget().maxSpoolBytes;
  const uint64_t share = std::min(cap > 0 ? cap : UINT64_MAX, volume_.bytes) / 32;
  return static_cast<uint32_t>(std::min<uint64_t>(most, std::max<uint64_t>(share, 4096)));
}

uint64_t Space::spareOn(const Volume& volume, bool urgent) {
  if (!isOn(volume)) return volume.freeBytes;
  const std::scoped_lock lock(mutex_);
  const uint64_t kept = urgent ? reserveWanted_ / 2 : std::max(budget_.minFreeBytes, reserveWanted_);
  return volume.freeBytes - std::min(kept, volume.freeBytes);
}

}  // namespace tidings
