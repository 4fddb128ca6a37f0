#include "store/compactor.h"

#include "store/segment_compressor.h"

namespace tidings {
namespace {

constexpr std::string_view kNoSmallerMagic = "TDNG-INC";
constexpr const char* kNoSmallerFile = "incompressible";

// The background ends the newest segment only if that has been quiet for a while, and has enough in it to be worth a
// file. So an archive that no longer grows is compressed to its end.
constexpr int64_t kQuietMs = 3'600'000;
constexpr uint64_t kShareWorthSealing = 16;

}  // namespace

CompactReport Compactor::run(const CompactRequest& request) {
  const std::scoped_lock one(running_);
  done_ = total_ = 0;
  checkNotStopped();
  std::erase_if(damaged_, [&](uint32_t number) { return !request.arrivedBy || !store_.segments_.fileOf(number); });
  std::vector<Reclaimer::Segment> chosen = choose(request);
  for (const Reclaimer::Segment& segment : chosen) total_ += segment.size;
  std::ranges::rotate(chosen, std::ranges::upper_bound(chosen, failed_, {}, &Reclaimer::Segment::number));
  CompactReport report;
  report.remaining = chosen.size() - std::min<size_t>(chosen.size(), request.mostSegments);
  chosen.resize(chosen.size() - report.remaining);
  for (const Reclaimer::Segment& segment : chosen) compress(segment, report);
  for (const uint32_t number : damaged_) report.damaged.push_back(store_.segments_.pathOf(number));
  return report;
}

// It seals the newest segment if that is among them, and puts a checkpoint beyond them all.
std::vector<Reclaimer::Segment> Compactor::choose(const CompactRequest& request) {
  requireZstd();
  loadNoSmaller();
  std::vector<Reclaimer::Segment> chosen = Reclaimer::survey(store_).segments;
  const uint32_t newest = chosen.back().number;
  const uint32_t lastPinned = store_.space_.lastPinned();
  const uint64_t worthSealing = store_.space_.segmentBytes(store_.options_.segmentBytes) / kShareWorthSealing;
  const bool growing = request.arrivedBy && hasGrownLately(chosen.back(), *request.arrivedBy);
  std::erase_if(chosen, [&](const Reclaimer::Segment& one) {
    if (one.compressed || noSmaller_.contains(one.number) || damaged_.contains(one.number)) return true;
    if (!request.arrivedBy) return one.recordBytes == 0 && (one.number == newest || one.size < kBlockBytes);
    if (one.recordBytes == 0 || one.number <= lastPinned) return true;
    const int64_t ageMs = *request.arrivedBy - (int64_t{one.lastArrival} * 1000);
    return one.number == newest ? growing || ageMs < kQuietMs || one.recordBytes < worthSealing : ageMs < 0;
  });
  if (chosen.empty()) return chosen;
  if (chosen.back().number >= store_.end().segment) store_.log_.roll();
  if (chosen.back().number >= store_.firstReplayed_) store_.checkpoint();
  return chosen;
}

// An import may keep old times of arrival, so those alone do not show that the newest segment is quiet.
bool Compactor::hasGrownLately(const Reclaimer::Segment& newest, int64_t nowMs) {
  const std::pair now(newest.number, newest.recordBytes);
  if (now > std::exchange(newestSeen_, now).value_or(now)) grewAtMs_ = nowMs;
  return grewAtMs_ && nowMs >= *grewAtMs_ && nowMs - *grewAtMs_ < kQuietMs;
}

void Compactor::compress(const Reclaimer::Segment& segment, CompactReport& report) {
  checkNotStopped();
  const uint32_t failedBefore = std::exchange(failed_, segment.number);
  SegmentCompressor compressor(store_, segment.number);
  const SegmentCompressor::Outcome outcome = compressor.run(SegmentCompressor::Priority::low, [&](uint64_t bytes) {
    checkNotStopped();
    done_ = report.readBytes + std::min(bytes, segment.size);
  });
  failed_ = failedBefore;
  done_ = report.readBytes += segment.size;
  report.savedBytes += compressor.savedBytes();
  if (outcome == SegmentCompressor::Outcome::compressed) ++report.compressed;
  if (outcome == SegmentCompressor::Outcome::damaged) damaged_.insert(segment.number);
  if (outcome != SegmentCompressor::Outcome::noSmaller) return;
  ++report.noSmaller;
  noteNoSmaller(segment.number);
}

// If the file is lost or damaged, those segments are only tried once more.
void Compactor::loadNoSmaller() {
  if (loaded_) return;
  if (const std::string path = store_.folder_ + "/" + kNoSmallerFile; store_.disk_.exists(path)) {
    const auto mapping = store_.disk_.map(path);
    for (ByteReader reader(unseal(kNoSmallerMagic, mapping->bytes(), path).value_or("")); !reader.done();)
      noSmaller_.insert(reader.take<uint32_t>());
  }
  loaded_ = true;
}

void Compactor::noteNoSmaller(uint32_t number) {
  noSmaller_.insert(number);
  std::erase_if(noSmaller_, [this](uint32_t one) { return !store_.segments_.fileOf(one); });
  ByteWriter writer;
  for (const uint32_t one : noSmaller_) writer.add(one);
  replaceSealed(store_.disk_, store_.folder_, kNoSmallerFile, kNoSmallerMagic, writer.bytes);
}

CompressionTotals Compactor::totals() {
  CompressionTotals totals;
  for (const auto& [number, file] : store_.segments_.files()) {
    if (!file.compressed) continue;
    totals.compressedBytes += file.bytes;
    totals.savedBytes += file.keptBytes - std::min<uint64_t>(file.keptBytes, file.bytes);
  }
  return totals;
}

void Compactor::checkNotStopped() const {
  if (stopped_) throw TryLater("the site was closed while it was being compressed");
}

void Compactor::stop() {
  stopped_ = true;
  const std::scoped_lock idle(running_);
}

}  // namespace tidings
