#include "store/recovery.h"

#include <algorithm>

#include "article/limits.h"
#include "catalog/checkpoint.h"
#include "catalog/page_rebuild.h"
#include "log/segment_scan.h"

namespace tidings {
namespace {

constexpr std::string_view kIdentityMagic = "TDNG-IDN";

class Recovery {
 public:
  Recovery(FileSystem& disk, const std::string& folder, Segments& segments, bool repairing)
      : disk_(disk), folder_(folder), segments_(segments), repairing_(repairing), numbers_(segments.list()) {}

  Recovered run() {
    loadCheckpoint();
    if (numbers_.empty() && result_.checkpoint == Position{}) {
      segments_.create(1);
      return std::move(result_);
    }
    if (result_.checkpoint == Position{} && numbers_.front() != 1) {
      throw BadData(folder_ + "/checkpoint or " + segments_.pathOf(1) + " is missing; restore the site from a backup");
    }
    const uint32_t last = std::max(result_.checkpoint.segment, numbers_.empty() ? 0 : numbers_.back());
    for (Position from = result_.checkpoint; from.segment <= last; from = {from.segment + 1, kFirstRecordOffset}) {
      if (!std::ranges::binary_search(numbers_, from.segment)) {
        throw BadData(segments_.pathOf(from.segment) + " is missing; put it back, or restore the site from a backup");
      }
      replay(from, from.segment == last);
    }
    segments_.syncFolder();
    accountForDeletedSegments();
    skipLostNumbers();
    return std::move(result_);
  }

 private:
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
        report(rebuildPages(disk_, segments_, *loaded, *result_.catalog));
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
    report("the checkpoint was damaged, so the indexes were rebuilt from the log");
  }

  void replay(Position from, bool last) {
    auto scan = std::make_unique<SegmentScan>(disk_, segments_, from.segment);
    if (from.offset > std::max(scan->size(), kFirstRecordOffset)) {
      loseTail(from.segment, scan->size(), last);
      return;
    }
    const uint32_t synced = last ? scan->syncedLength(from.offset) : scan->size();
    const uint32_t end = scan->walk(
        from.offset, synced, [this](const Record& record, Position at) { result_.catalog->apply(record, at); },
        [&](uint32_t start, uint32_t stop) { skipRot(from.segment, start, stop); });
    if (!last) return;
    const std::string unsure(end > synced ? scan->bytes().substr(synced, end - synced) : "");
    scan.reset();
    mendTail({from.segment, end}, unsure);
  }

  void skipRot(uint32_t segment, uint32_t from, uint32_t to) {
    report(segments_.pathOf(segment) + " is damaged from byte " + std::to_string(from) + " to " + std::to_string(to) +
           "; any article there is lost, and will be accepted if it is sent again");
    mayHaveLost_ += ((to - from) / recordSize(sizeof(ArticleHead))) + 1;
  }

  // After a failed sync the cache may show bytes that the device lacks, so they are written again.
  void mendTail(Position end, std::string_view unsure) {
    const auto file = segments_.open(end.segment);
    if (end.offset - unsure.size() == kFirstRecordOffset) file->write(0, segments_.headOf(end.segment));
    file->write(end.offset - unsure.size(), unsure);
    file->truncate(end.offset);
    file->sync();
    result_.end = end;
  }

  // Expire deletes only segments that nothing needs. If one seems needed, either the records that said
  // otherwise were lost to damage, or someone else took the file away.
  void accountForDeletedSegments() {
    Occupancy& occupancy = result_.catalog->occupancy;
    const auto gone = [this](uint32_t segment) { return !std::ranges::binary_search(numbers_, segment); };
    std::erase_if(occupancy.tainted, gone);
    for (const auto& [segment, use] : std::map(occupancy.used())) {
      if (!gone(segment)) continue;
      if (mayHaveLost_ == 0 && !repairing_) {
        throw BadData(segments_.pathOf(segment) +
                      " is missing; put it back, or give up its articles with \"tidings check --repair\"");
      }
      report(segments_.pathOf(segment) + " is missing; " + loseBeyond(segment, 0));
    }
  }

  [[nodiscard]] std::string loseBeyond(uint32_t segment, uint32_t size) const {
    Catalog& catalog = *result_.catalog;
    std::vector<uint64_t> lost;
    catalog.history.forEach(0, UINT64_MAX, [&](const Found& found) {
      const Position at = found->position;
      if (found->stored() && at.segment == segment && at.offset + found->recordBytes > size)
        lost.push_back(found.sequence());
      return true;
    });
    for (const uint64_t sequence : lost) catalog.mark({sequence, State::lost, 0});
    return std::to_string(lost.size()) + " articles are lost, and will be accepted if they are sent again";
  }

  // The segment is shorter than the checkpoint knew it. Its places are not used again.
  void loseTail(uint32_t segment, uint32_t size, bool last) {
    report(segments_.pathOf(segment) + " was cut short after it had been synced; " + loseBeyond(segment, size));
    if (!last) return;
    segments_.create(segment + 1);
    result_.end = {segment + 1, kFirstRecordOffset};
  }

  // Nobody knows which groups a lost record was filed in, so every group skips the numbers it could have held.
  void skipLostNumbers() const {
    Catalog& catalog = *result_.catalog;
    catalog.totals.nextSequence += mayHaveLost_;
    for (uint32_t id = 0; id < catalog.groups.size(); ++id) {
      uint64_t& high = catalog.groups[id].high;
      high += std::min(mayHaveLost_, kHighestNumber - high);
      if (mayHaveLost_ > 0) catalog.groups[id].highestGone = high;
    }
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
  uint64_t mayHaveLost_ = 0;
};

}  // namespace

std::optional<Identity> readIdentity(FileSystem& disk, const std::string& folder) {
  const std::string path = folder + "/identity";
  if (!disk.exists(path)) return std::nullopt;
  const auto mapping = disk.map(path);
  const auto payload = unseal(kIdentityMagic, mapping->bytes(), path);
  return payload ? std::optional(ByteReader(*payload).take<Identity>()) : std::nullopt;
}

Identity beginEpoch(FileSystem& disk, const std::string& folder, const Hash128& key) {
  const Identity identity{key, randomKey().low};
  replaceSealed(disk, folder, "identity", kIdentityMagic, bytesOf(identity));
  return identity;
}

Identity openIdentity(FileSystem& disk, const std::string& folder) {
  const std::string path = folder + "/identity";
  if (disk.exists(path)) {
    const std::optional<Identity> identity = readIdentity(disk, folder);
    if (!identity) throw BadData(path + " is damaged; run \"tidings check --repair\"");
    // A crash may have come before its name was durable, or that of a checkpoint on whose strength segments will go.
    disk.syncFolder(folder);
    return *identity;
  }
  for (const char* name : {"", "/log", "/history", "/refusals", "/remarks", "/scratch"}) disk.makeFolder(folder + name);
  if (!disk.list(folder + "/log").empty()) throw BadData(path + " is missing; run \"tidings check --repair\"");
  disk.syncFolder(folder + "/..");
  disk.syncFolder(folder);
  return beginEpoch(disk, folder, randomKey());
}

Recovered recover(FileSystem& disk, const std::string& folder, Segments& segments, bool repairing) {
  Recovered recovered = Recovery(disk, folder, segments, repairing).run();
  segments.measure();
  return recovered;
}

}  // namespace tidings
