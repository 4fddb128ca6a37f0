#include "store/recovery.h"

#include <algorithm>

#include "catalog/checkpoint.h"
#include "catalog/page_rebuild.h"
#include "log/log_end.h"
#include "log/zstd_blocks.h"
#include "store/replay.h"

namespace tidings {
namespace {

constexpr std::string_view kIdentityMagic = "TDNG-IDN";
// In the later version, this follows the identity. It also gives the file a size and a checksum of its own.
constexpr std::string_view kIdentityOfCompressed = "zstd-log";
constexpr size_t kLongerIdentityBytes = sizeof(Identity) + kIdentityOfCompressed.size();

class Recovery {
 public:
  Recovery(FileSystem& disk, const std::string& folder, Segments& segments, bool repairing)
      : disk_(disk), folder_(folder), segments_(segments), repairing_(repairing), numbers_(segments.list()) {}

  Recovered run() {
    segments_.measure();
    requireZstdFor(segments_, folder_);
    segments_.removeDrafts();
    loadCheckpoint();
    const LogEnd known = LogEndFile::read(disk_, folder_);
    const bool fromStart = result_.checkpoint == Position{};
    if (numbers_.empty() && fromStart && known.position == Position{}) {
      create(1);
      return std::move(result_);
    }
    if (fromStart && (numbers_.empty() || numbers_.front() != 1)) {
      throw BadData(folder_ + "/checkpoint or " + segments_.pathOf(1) + " is missing; restore the site from a backup");
    }
    Catalog& catalog = *result_.catalog;
    const Replayed replayed = replayLog(segments_, result_.checkpoint, known, catalog);
    for (const Replayed::Loss& loss : replayed.losses) {
      if (loss.kind == Replayed::Loss::Kind::missing && !repairing_) refuseWithout(loss.segment);
      report(segments_.pathOf(loss.segment) + " " + loss.cause +
             "; any article there is lost, and will be accepted if it is sent again");
    }
    accountForOlderSegments(replayed);
    if (replayed.end) {
      mendTail(*replayed.end, replayed.unsure);
      segments_.syncFolder();
    } else {  // the places that were lost are not used again
      result_.end = {replayed.lastSegment + 1, kFirstRecordOffset};
      create(result_.end.segment);
    }
    if (replayed.mayHaveLost > 0) {
      catalog.totals.nextSequence += replayed.mayHaveLost;
      catalog.groups.skipNumbers(replayed.mayHaveLost);
    }
    return std::move(result_);
  }

 private:
  void create(uint32_t number) {
    segments_.create(number);
    segments_.resized(number, kFirstRecordOffset);
  }

  void loadCheckpoint() {
    result_.catalog = std::make_unique<Catalog>(segments_);
    const auto loaded = Checkpoint::load(disk_, folder_, *result_.catalog);
    const bool wholeLog = !numbers_.empty() && numbers_.back() == numbers_.size();
    if (loaded && (loaded->damagedPages.empty() || (repairing_ && !wholeLog))) {
      result_.checkpoint = loaded->position;
      if (loaded->oneCopyDamaged) report("one of the checkpoint's two copies was damaged, so both were written again");
      if (loaded->damagedPages.empty()) {
        result_.catalog->buildIndexes();
      } else {
        report(rebuildPages(segments_, *loaded, *result_.catalog));
      }
      return;
    }
    if (!wholeLog) {
      throw BadData(
          loaded ? "a page of history in " + folder_ + " is damaged; run \"tidings check --repair\""
                 : "both copies of the checkpoint in " + folder_ +
                       " are damaged, and the log no longer holds all that they did; restore the site from a backup");
    }
    result_.catalog = std::make_unique<Catalog>(segments_);
    report(std::string(loaded ? "a page of history" : "the checkpoint") +
           " was damaged, so the indexes were rebuilt from the log");
  }

  // After a failed sync the cache may show bytes that the device lacks, so they are written again.
  void mendTail(Position end, std::string_view unsure) {
    const auto file = segments_.openToWrite(end.segment);
    if (end.offset - unsure.size() == kFirstRecordOffset) file->write(0, segments_.headOf(end.segment));
    file->write(end.offset - unsure.size(), unsure);
    file->truncate(end.offset);
    file->sync();
    segments_.resized(end.segment, end.offset);
    result_.end = end;
  }

  [[noreturn]] void refuseWithout(uint32_t segment) const {
    throw BadData(segments_.pathOf(segment) +
                  " is missing; put it back, restore the site from a backup, or give up its articles with "
                  "\"tidings check --repair\"");
  }

  // Expire deletes only segments that nothing needs. If one seems needed, either the records that said
  // otherwise were lost to damage, or someone else took the file away.
  void accountForOlderSegments(const Replayed& replayed) {
    Occupancy& occupancy = result_.catalog->occupancy;
    const SegmentFiles files = segments_.files();
    std::erase_if(occupancy.tainted, [&files](uint32_t segment) { return !files.contains(segment); });
    for (const auto& [segment, use] : std::map(occupancy.used())) {
      const bool missing = !files.contains(segment);
      if (missing && replayed.losses.empty() && !repairing_) refuseWithout(segment);
      if (!missing && files.at(segment).length >= use.end) continue;
      if (const size_t count = loseBeyond(segment, missing ? 0 : files.at(segment).length); count > 0) {
        report(segments_.pathOf(segment) + (missing ? " is missing; " : " was cut short; ") + std::to_string(count) +
               " articles are lost, and will be accepted if they are sent again");
      }
    }
  }

  [[nodiscard]] size_t loseBeyond(uint32_t segment, uint64_t size) const {
    Catalog& catalog = *result_.catalog;
    std::vector<uint64_t> lost;
    catalog.history.forEach(0, UINT64_MAX, [&](const Found& found) {
      const Position at = found->position;
      if (found->stored() && at.segment == segment && at.offset + found->recordBytes > size)
        lost.push_back(found.sequence());
      return true;
    });
    for (const uint64_t sequence : lost) catalog.mark({sequence, State::lost, 0});
    return lost.size();
  }

  void report(std::string problem) {
    result_.catalog->report(std::move(problem));
    result_.foundDamage = true;
  }

  FileSystem& disk_;
  const std::string& folder_;
  Segments& segments_;
  bool repairing_;
  std::vector<uint32_t> numbers_;
  Recovered result_;
};

}  // namespace

std::optional<Identity> readIdentity(FileSystem& disk, const std::string& folder) {
  const std::string path = folder + "/identity";
  if (!disk.exists(path)) return std::nullopt;
  const auto mapping = disk.map(path);
  const std::string_view bytes = mapping->bytes();
  // Either sign will do, so that damage to the longer form is not taken for the work of a later release.
  const bool longer = bytes.size() == sizeof(FileHead) + kLongerIdentityBytes ||
                      (bytes.size() >= sizeof(FileHead) && load<FileHead>(bytes.data()).length == kLongerIdentityBytes);
  const auto payload =
      longer ? unseal(kIdentityMagic, bytes, path, kCompressedVersion) : unseal(kIdentityMagic, bytes, path);
  return payload ? std::optional(ByteReader(*payload).take<Identity>()) : std::nullopt;
}

void writeIdentity(FileSystem& disk, const std::string& folder, const Identity& identity, bool compressed) {
  const std::string payload = std::string(bytesOf(identity)).append(compressed ? kIdentityOfCompressed : "");
  replaceSealed(disk, folder, "identity", kIdentityMagic, payload, 1, compressed ? kCompressedVersion : kFormatVersion);
}

bool identitySaysCompressed(FileSystem& disk, const std::string& folder) {
  return unsealVersion(kIdentityMagic, disk.map(folder + "/identity")->bytes(), kCompressedVersion).has_value();
}

Identity beginEpoch(FileSystem& disk, const std::string& folder, const Hash128& key) {
  const Identity identity{key, randomKey().low};
  writeIdentity(disk, folder, identity, false);
  return identity;
}

std::unique_ptr<FileLock> lockStore(FileSystem& disk, const std::string& folder) {
  if (!disk.exists(folder)) disk.makeFolder(folder);
  std::unique_ptr<FileLock> lock = disk.tryLockFolder(folder);
  if (!lock) throw TryLater("another process has the store in " + folder);
  return lock;
}

Identity openIdentity(FileSystem& disk, const std::string& folder) {
  const std::string path = folder + "/identity";
  const std::optional<Identity> identity = readIdentity(disk, folder);
  if (!identity && disk.exists(path)) throw BadData(path + " is damaged; run \"tidings check --repair\"");
  for (const char* name : {"/log", "/history", "/refusals", "/remarks", "/scratch"}) {
    if (!disk.exists(folder + name)) disk.makeFolder(folder + name);
  }
  // A crash may have come before a name was durable, such as that of a checkpoint on whose strength segments will go.
  disk.syncFolder(folder);
  if (identity) return *identity;
  if (!disk.list(folder + "/log").empty() || disk.exists(folder + "/checkpoint"))
    throw BadData(path + " is missing; run \"tidings check --repair\"");
  disk.syncFolder(folder + "/..");
  return beginEpoch(disk, folder, randomKey());
}

Recovered recover(FileSystem& disk, const std::string& folder, Segments& segments, bool repairing) {
  return Recovery(disk, folder, segments, repairing).run();
}

void requireZstdFor(Segments& segments, const std::string& folder) {
  if (std::ranges::none_of(segments.files(), [](const auto& one) { return one.second.compressed; })) return;
  try {
    requireZstd();
  } catch (const TryLater& error) {
    throw TryLater(folder + " has compressed segments: " + error.what() + ". Install it; nothing has been lost");
  }
}

}  // namespace tidings
