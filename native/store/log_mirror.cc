#include "store/log_mirror.h"

#include "log/segment_scan.h"
#include "store/check.h"
#include "system/stopping.h"

namespace tidings {
namespace {

constexpr size_t kFetchBytes = size_t{4} << 20;

Hash128 keyOfStore(FileSystem& disk, const std::string& folder) {
  const std::optional<Identity> identity = readIdentity(disk, folder);
  if (!identity) throw BadData(folder + "/identity is damaged");
  return identity->key;
}

}  // namespace

void LogMirror::applyUpTo(Position end) {
  for (Position from = store_.end(); from < end; from = {from.segment + 1, kFirstRecordOffset})
    applySegment(from, from.segment == end.segment ? end.offset : UINT32_MAX);
}

// Each record is a step of its own, so readers are let in between, and see only whole records.
void LogMirror::applySegment(Position from, uint32_t to) {
  SegmentScan scan(store_.segments_, from.segment, to);
  store_.segments_.resized(from.segment, scan.size());
  uint64_t bytes = 0;
  const auto apply = [&](const Record& record, Position at) {
    const auto size = static_cast<uint32_t>(recordSize(record.payload.size()));
    store_.readAhead([&](const ReadView& /*view*/) {
      store_.catalog_->apply(record, at);
      store_.log_.advanceTo({at.segment, at.offset + size}, size);
    });
    bytes += size;
    if (bytes < kFetchBytes / 8) return;
    bytes = 0;
    store_.giveWay();
  };
  const uint32_t stopped = scan.walk(from.offset, 0, apply, [](uint32_t /*from*/, uint32_t /*to*/) {});
  if (stopped != scan.size() || (to != UINT32_MAX && stopped != to))
    throw BadData(store_.segments_.pathOf(from.segment) + " is damaged at byte " + std::to_string(stopped));
  store_.readAhead([&](const ReadView& /*view*/) { store_.log_.advanceTo({from.segment, stopped}, 0); });
}

void LogMirror::checkpointBeyond(uint32_t number) {
  if (number >= store_.end().segment) throw std::logic_error("the newest segment of a standby must stay");
  if (number >= store_.firstReplayed_) store_.checkpoint();
}

void LogMirror::replaceByStub(const RemoteCopy& copy) {
  checkpointBeyond(copy.number);
  RemoteSegment source(store_.disk_, copy.pieces);
  const std::string stub = stubOf(store_.segments_, copy, source);
  const std::scoped_lock steady(store_.deleting_);
  store_.readAhead([](const ReadView& /*view*/) {});
  store_.markAsCompressed();
  store_.segments_.replaceByStub(copy.number, stub);
}

void LogMirror::remove(uint32_t number) {
  checkpointBeyond(number);
  const std::scoped_lock steady(store_.deleting_);
  store_.readAhead([](const ReadView& /*view*/) {});
  store_.segments_.remove(number);
  store_.segments_.syncRemovals();
}

std::vector<ListedSegment> listSegments(FileSystem& disk, const std::string& folder) {
  Segments segments(disk, folder + "/log", keyOfStore(disk, folder));
  segments.measure();
  std::vector<ListedSegment> listed;
  for (const auto& [number, file] : segments.files()) {
    listed.push_back({number, file, {}});
    if (file.remote()) listed.back().firstKey = RemoteSegment(disk, segments.stubPathOf(number)).pieces().at(0).key;
  }
  return listed;
}

void writeStub(FileSystem& disk, const std::string& folder, const RemoteCopy& copy) {
  Segments segments(disk, folder + "/log", keyOfStore(disk, folder));
  RemoteSegment source(disk, copy.pieces);
  segments.replaceByStub(copy.number, stubOf(segments, copy, source));
}

void fetchSegment(FileSystem& disk, const std::string& folder, uint32_t number) {
  const Segments segments(disk, folder + "/log", keyOfStore(disk, folder));
  const auto reader = segments.openAlone(number);
  if (!reader->remote()) return;
  const auto file = disk.create(segments.pathOf(number));
  const Buffer buffer(kFetchBytes);
  for (uint64_t at = 0; at < reader->source().size(); at += kFetchBytes) {
    throwIfStopping();
    file->write(at, {buffer.data(), reader->source().read(at, buffer.span())});
  }
  if (isSegmentSound(disk, folder, number)) return;
  throw TryLater("segment " + std::to_string(number) +
                 " came from the object store damaged; if that lasts, run \"tidings check\"");
}

}  // namespace tidings
