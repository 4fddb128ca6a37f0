#include "store/space.h"

#include <algorithm>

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
  Room room{.logBytes = logBytes, .freeBytes = folder_->volume().freeBytes};
  if (room.freeBytes < reserved_ / 2) {
    disk_.remove(path_);
    room.freeBytes += std::exchange(reserved_, 0);
  }
  reserveWanted_ = reserveFor(logBytes);
  room.bytes = minus(room.freeBytes + reserved_, reserveWanted_ + std::max(budget_.minFreeBytes, reserveWanted_));
  room.reserved = reserved_ > 0 || room.bytes > 0;
  room.capped = budget_.maxSpoolBytes > 0 && minus(budget_.maxSpoolBytes, logBytes) < room.bytes;
  if (room.capped) room.bytes = minus(budget_.maxSpoolBytes, logBytes);

  if (room.bytes >= static_cast<int64_t>(turnedAway_)) turnedAway_ = 0;
  room.full = room.bytes <= 0 || turnedAway_ > 0;
  const auto capacity = static_cast<uint64_t>(std::max<int64_t>(room.bytes + static_cast<int64_t>(logBytes), 0));
  const uint64_t low = std::max(std::min(capacity / 20, 1024 * kMebibyte), std::min(turnedAway_, capacity / 4));
  if (room.full || room.bytes < static_cast<int64_t>(low)) {
    room.shortfall = static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(2 * low) - room.bytes, 1));
  }
  return room;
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
  if (volume.id != volume_.id) return volume.freeBytes;
  const std::scoped_lock lock(mutex_);
  const uint64_t kept = urgent ? reserveWanted_ / 2 : std::max(budget_.minFreeBytes, reserveWanted_);
  return volume.freeBytes - std::min(kept, volume.freeBytes);
}

}  // namespace tidings
