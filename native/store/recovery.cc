#include "store/recovery.h"

#include <algorithm>

#include "article/limits.h"
#include "store/checkpoint.h"
#include "store/sealed_file.h"

namespace tidings {
namespace {

constexpr std::string_view kIdentityMagic = "TDNG-IDN";

// A mapped segment, read record by record.
class Scan {
 public:
  Scan(std::string_view bytes, uint32_t salt) : bytes_(bytes), salt_(salt) {}

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(bytes_.size()); }

  [[nodiscard]] std::optional<Record> recordAt(uint32_t offset) const {
    return readRecord(bytes_.substr(offset), salt_, offset);
  }

  // The first sound record from `offset` on, or the end.
  [[nodiscard]] uint32_t nextSound(uint32_t offset) const {
    while (offset < size() && !recordAt(offset)) offset += 8;
    return std::min(offset, size());
  }

  // How far the commit markers from `from` on say that the segment was synced.
  [[nodiscard]] uint32_t syncedLength(Position from) const {
    uint32_t synced = from.offset;
    for (uint32_t offset = from.offset; offset < size();) {
      const auto record = recordAt(offset);
      offset += record ? static_cast<uint32_t>(recordSize(record->payload.size())) : 8;
      if (!record || record->type != RecordType::commit) continue;
      const auto marker = ByteReader(record->payload).take<Position>();
      if (marker.segment == from.segment) synced = std::max(synced, marker.offset);
    }
    return synced;
  }

 private:
  std::string_view bytes_;
  uint32_t salt_;
};

class Recovery {
 public:
  Recovery(FileSystem& disk, const std::string& folder, Segments& segments)
      : disk_(disk), folder_(folder), segments_(segments), numbers_(segments.list()) {}

  Recovered run() {
    loadCheckpoint();
    if (numbers_.empty() && result_.checkpoint == Position{}) {
      segments_.create(1)->sync();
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
    disk_.syncFolder(folder_);  // segments are deleted on the strength of the checkpoint, so its name must be durable
    accountForDeletedSegments();
    skipLostNumbers();
    return std::move(result_);
  }

 private:
  void loadCheckpoint() {
    result_.catalog = std::make_unique<Catalog>();
    if (const auto position = Checkpoint::load(disk_, folder_, *result_.catalog)) {
      result_.checkpoint = *position;
      return;
    }
    if (numbers_.empty() || numbers_.back() != numbers_.size()) {
      throw BadData("the checkpoint in " + folder_ +
                    " is damaged, and the log no longer holds all that it did; "
                    "restore the site from a backup");
    }
    result_.catalog = std::make_unique<Catalog>();
    report("the checkpoint was damaged, so the indexes were rebuilt from the log");
  }

  void replay(Position from, bool last) {
    const std::string path = segments_.pathOf(from.segment);
    auto mapping = disk_.map(path);
    unseal(kSegmentMagic, mapping->bytes(), path);  // refuses a later version
    const Scan scan(mapping->bytes(), segments_.saltOf(from.segment));
    if (from.offset > std::max(scan.size(), kFirstRecordOffset)) {
      loseTail(from.segment, scan.size(), last);
      return;
    }
    const uint32_t synced = last ? scan.syncedLength(from) : scan.size();
    uint32_t offset = from.offset;
    while (offset < scan.size()) {
      if (const auto record = scan.recordAt(offset)) {
        result_.catalog->replay(*record, {from.segment, offset});
        offset += static_cast<uint32_t>(recordSize(record->payload.size()));
      } else if (offset < synced) {
        offset = skipRot(path, offset, std::min(scan.nextSound(offset), synced));
      } else {
        break;
      }
    }
    if (!last) return;
    const std::string unsure(offset > synced ? mapping->bytes().substr(synced, offset - synced) : "");
    mapping.reset();
    mendTail({from.segment, offset}, unsure);
  }

  uint32_t skipRot(const std::string& path, uint32_t from, uint32_t to) {
    report(path + " is damaged from byte " + std::to_string(from) + " to " + std::to_string(to) +
           "; any article there is lost, and will be accepted if it is sent again");
    mayHaveLost_ += ((to - from) / recordSize(sizeof(ArticleHead))) + 1;
    return to;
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
      if (mayHaveLost_ == 0) {
        throw BadData(segments_.pathOf(segment) +
                      " is missing; put it back, or give up its articles by making an empty file of that name");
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
    segments_.create(segment + 1)->sync();
    result_.end = {segment + 1, kFirstRecordOffset};
  }

  // Nobody knows which groups a lost record was filed in, so every group skips the numbers it could have held.
  void skipLostNumbers() const {
    Catalog& catalog = *result_.catalog;
    catalog.totals.nextSequence += mayHaveLost_;
    for (uint32_t id = 0; id < catalog.groups.size(); ++id) {
      uint64_t& high = catalog.groups[id].high;
      high += std::min(mayHaveLost_, kHighestNumber - high);
    }
  }

  void report(std::string problem) {
    result_.catalog->report(std::move(problem));
    result_.foundDamage = true;
  }

  FileSystem& disk_;
  const std::string& folder_;
  Segments& segments_;
  std::vector<uint32_t> numbers_;
  Recovered result_;
  uint64_t mayHaveLost_ = 0;
};

}  // namespace

Identity openIdentity(FileSystem& disk, const std::string& folder) {
  const std::string path = folder + "/identity";
  if (disk.exists(path)) {
    const auto mapping = disk.map(path);
    const auto payload = unseal(kIdentityMagic, mapping->bytes(), path);
    if (!payload) throw BadData(path + " is damaged; restore it from a backup");
    disk.syncFolder(folder);  // the start that made it may not have got this far
    return ByteReader(*payload).take<Identity>();
  }
  for (const char* name : {"", "/log", "/history", "/refusals", "/scratch"}) disk.makeFolder(folder + name);
  if (!disk.list(folder + "/log").empty()) throw BadData(path + " is missing; restore it from a backup");
  disk.syncFolder(folder + "/..");
  disk.syncFolder(folder);
  const Identity identity{randomKey(), randomKey().low};
  replaceSealed(disk, folder, "identity", kIdentityMagic, bytesOf(identity));
  return identity;
}

Recovered recover(FileSystem& disk, const std::string& folder, Segments& segments) {
  Recovered recovered = Recovery(disk, folder, segments).run();
  segments.measure();
  return recovered;
}

}  // namespace tidings
