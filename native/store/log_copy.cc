#include "store/log_copy.h"

#include "log/sealed_file.h"
#include "system/crc32c.h"

namespace tidings {
namespace {

// As for the writer: filling fresh pages of the cache would cost more than sending them does.
constexpr size_t kLongRead = size_t{1} << 20;

// Of the whole records at the start of `bytes`, which lie at `from`.
size_t lengthOfRecords(std::string_view bytes, uint32_t salt, uint64_t from) {
  size_t length = from == 0 ? kFirstRecordOffset : 0;
  while (length + sizeof(RecordHead) <= bytes.size()) {
    const size_t size = sizeOfRecord(bytes.substr(length), salt, static_cast<uint32_t>(from + length));
    if (size == 0) return bytes.size();
    if (length + size > bytes.size()) break;
    length += size;
  }
  return length;
}

}  // namespace

std::string stubOf(const Segments& segments, const RemoteCopy& copy, SegmentSource& source) {
  std::string start = segments.headOf(copy.number);
  if (copy.compressed) {
    const auto head = CompressedSegment::findHead(source, load<SegmentHead>(start.data() + sizeof(FileHead)));
    if (!head || head->indexChecksum != copy.checksum)
      throw TryLater("the head of segment " + std::to_string(copy.number) + " was damaged as it was read");
    start = sealFor(kSegmentMagic, bytesOf(*head), kCompressedVersion).append(bytesOf(*head));
    start.resize(head->blocksAt());
    const std::span<char> index = std::span(start).subspan(CompressedHead::kSealedBytes);
    const auto isSoundAt = [&](uint64_t offset) {
      return crc32c({index.data(), source.read(offset, index)}) == copy.checksum;
    };
    if (!isSoundAt(CompressedHead::kSealedBytes) && !isSoundAt(head->secondIndexAt()))
      throw TryLater("the index of segment " + std::to_string(copy.number) + " was damaged as it was read");
  }
  return RemoteSegment::stubFor(copy.pieces, start);
}

CopyOutlook LogCopy::outlook() {
  return {store_.end(), store_.segments_.edition(), store_.checkpointEdition_, store_.segments_.localBytes(),
          store_.limits_.takeAwaited()};
}

// No segment goes or is rewritten meanwhile, so the records that allowed each such change lie before the position.
LogCut LogCopy::cut() {
  const std::scoped_lock steady(store_.deleting_);
  const auto& numbers = store_.limits_.numbers;
  LogCut cut = store_.read([&](const ReadView& view) {
    if (numbers) numbers->propose(view.groups());
    return LogCut{store_.end(), view.totals().nextSequence, view.sysRevision(), view.activeRevision(), {}};
  });
  if (numbers) numbers->saveIfLowered();
  cut.segments = store_.segments_.files();
  cut.segments.erase(cut.segments.upper_bound(cut.position.segment), cut.segments.end());
  cut.segments[cut.position.segment] = {cut.position.offset, cut.position.offset};
  return cut;
}

void LogCopy::confirmCut() {
  if (store_.limits_.numbers) store_.limits_.numbers->confirm();
}

uint64_t LogCopy::numbersLeft() const {
  const auto& numbers = store_.limits_.numbers;
  return numbers ? store_.readAhead([&](const ReadView& view) { return numbers->left(view.groups()); }) : 0;
}

Position LogCopy::linkCheckpoint(const std::string& folder) {
  const std::scoped_lock one(store_.checkpointing_);
  if (!store_.disk_.exists(store_.folder_ + "/checkpoint")) store_.writeCheckpoint(true);
  store_.readAhead([](const ReadView& /*view*/) {});  // a store that has failed may have been opened afresh
  store_.linkCheckpoint(folder);
  return store_.checkpointed_;
}

std::string_view LogCopy::readPiece(const SegmentVersion& version, uint64_t from, std::span<char> room) {
  const auto address = reinterpret_cast<uintptr_t>(room.data());
  room = room.subspan(blockEnd(address) - address);
  const size_t skipped = from - blockStart(from);
  const size_t count = std::min<uint64_t>(version.bytes - from, blockStart(room.size()) - skipped);
  const std::string path = store_.segments_.pathOf(version.number);

  std::unique_lock steady(store_.deleting_);
  const std::optional<SegmentFile> file = store_.segments_.fileOf(version.number);
  if (!file || file->remote() || !version.isOf(*file)) throw TryLater(path + " was replaced while it was being copied");
  const auto reader = store_.segments_.openAlone(version.number);
  const auto direct = count >= kLongRead ? store_.segments_.openPastCache(version.number) : nullptr;
  steady.unlock();

  const bool whole = direct ? direct->read(from - skipped, room.first(blockEnd(skipped + count))) >= skipped + count
                            : reader->source().read(from, room.subspan(skipped, count)) == count;
  if (!whole) throw TryLater(path + " has been cut short");
  const std::string_view bytes(room.data() + skipped, count);
  if (from + count == version.bytes) return bytes;
  const auto compressed = reader->compressed();
  const uint64_t end =
      compressed ? compressed->blockEndBefore(from + count) : from + lengthOfRecords(bytes, reader->head().salt, from);
  return end > from ? bytes.substr(0, end - from) : bytes;
}

// A start replays only what is on the disk, so that it needs no bucket.
void LogCopy::finishSegmentOver(uint64_t bytes) {
  if (store_.end().offset <= bytes) return;
  store_.log_.roll();
  store_.checkpoint();
}

bool LogCopy::leaveToBucket(const RemoteCopy& copy) {
  if (copy.number >= store_.end().segment) return false;
  if (copy.number >= store_.firstReplayed_) store_.checkpoint();
  const std::scoped_lock steady(store_.deleting_);
  store_.readAhead([](const ReadView& /*view*/) {});
  Segments& segments = store_.segments_;
  const std::optional<SegmentFile> file = segments.fileOf(copy.number);
  if (!file || file->remote() || !copy.isOf(*file) || file->bytes > copy.bytes) return false;
  store_.markAsCompressed();
  segments.replaceByStub(copy.number, stubOf(segments, copy, segments.openAlone(copy.number)->source()));
  store_.space_.noteDeleted(copy.number, file->bytes);
  store_.limits_.setStalled(false);
  return true;
}

bool LogCopy::takeBack(const SegmentVersion& version, const std::string& path) {
  const std::scoped_lock steady(store_.deleting_);
  store_.readAhead([](const ReadView& /*view*/) {});
  std::optional<SegmentFile> file = store_.segments_.fileOf(version.number);
  if (!file || !file->remote() || !version.isOf(*file) || file->bytes != store_.disk_.open(path)->size()) return false;
  file->stubBytes = 0;
  store_.segments_.replace(version.number, path, *file);
  return true;
}

}  // namespace tidings
