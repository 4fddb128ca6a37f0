#include "log/compressed_copy.h"

namespace tidings {
namespace {

constexpr uint32_t kPlainBlockBytes = uint32_t{32} << 10;
constexpr size_t kMostDictionaryBytes = size_t{96} << 10;  // it is read whenever the segment is opened
constexpr size_t kKeptBytesForEachOfDictionary = 128;
constexpr size_t kMostSampleBytes = 1536;  // of one article: its headers, and a little of its body

struct CopyTooLarge : std::exception {};

}  // namespace

CompressedCopy::CompressedCopy(std::shared_ptr<SegmentReader> original, std::string path, std::vector<KeptRecord> kept)
    : original_(std::move(original)), path_(std::move(path)), kept_(std::move(kept)) {
  for (const KeptRecord& record : kept_) keptBytes_ += record.bytes;
}

// Calls `visit(record, offset, isKept)`. Returns false unless every byte is sound, and every kept article is there.
template <typename Visit>
bool CompressedCopy::walkSound(SegmentScan& scan, Visit visit) {
  auto next = kept_.begin();
  const auto take = [&](const Record& record, Position position) {
    if (cancelled_) throw TryLater("the compression of " + path_ + " was cancelled");
    const bool isKept = next != kept_.end() && next->offset == position.offset && record.holdsArticle() &&
                        !record.erased && record.payload.starts_with(bytesOf(next->sequence));
    if (isKept) ++next;
    visit(record, position.offset, isKept);
  };
  const auto noRot = [](uint32_t /*from*/, uint32_t /*to*/) {};
  return scan.soundHead() && scan.walk(kFirstRecordOffset, 0, take, noRot) == scan.size() && next == kept_.end();
}

// A block ends between records where it can, so that most articles need only one.
std::optional<BlockPlan> CompressedCopy::plan(SegmentScan& scan) {
  BlockPlan blocks{{}, "\n"};  // so it is never taken for a trained dictionary
  const uint64_t dictionaryBytes = std::min(kMostDictionaryBytes, keptBytes_ / kKeptBytesForEachOfDictionary);
  uint32_t start = 0;
  uint64_t passed = 0;
  const bool sound = walkSound(scan, [&](const Record& record, uint32_t offset, bool isKept) {
    const auto bytes = static_cast<uint32_t>(recordSize(record.payload.size()));
    if (offset + bytes - start > kPlainBlockBytes) blocks.ends.push_back(start = offset);
    while (offset + bytes - start > kPlainBlockBytes) blocks.ends.push_back(start += kPlainBlockBytes);
    if (!isKept) return;
    passed += bytes;
    if (blocks.dictionary.size() < dictionaryBytes * passed / keptBytes_)
      blocks.dictionary += record.payload.substr(0, std::min(kMostSampleBytes, dictionaryBytes));
  });
  blocks.ends.push_back(scan.size());
  return sound ? std::optional(std::move(blocks)) : std::nullopt;
}

CompressedCopy::Outcome CompressedCopy::write(SegmentScan& scan, const BlockPlan& blocks, File& file,
                                              uint64_t mostBytes) {
  const SegmentHead& head = original_->head();
  CompressedWriter writer(file, head, blocks);
  writer.add(sealFor(kSegmentMagic, bytesOf(head)).append(bytesOf(head)));
  Buffer erased;
  try {
    const bool sound = walkSound(scan, [&](const Record& record, uint32_t offset, bool isKept) {
      std::string_view bytes = record.whole();
      if (record.holdsArticle() && !isKept) {
        char* const copy = erased.atLeast(bytes.size()).data();
        put(copy, bytes);
        eraseArticle(copy, head.salt, offset);
        bytes = {copy, bytes.size()};
      }
      for (size_t at = 0; at < bytes.size(); at += kPlainBlockBytes) {
        writer.add(bytes.substr(at, kPlainBlockBytes));
        if (writer.fileBytes() > mostBytes) throw CopyTooLarge();
      }
      read_ = offset;
      written_ = writer.fileBytes();
    });
    if (!sound) return Outcome::damaged;
  } catch (const CopyTooLarge&) {
    return Outcome::tooLarge;
  }
  if (writer.fileBytes() > mostBytes) return Outcome::tooLarge;
  writer.finish(keptBytes_);
  return Outcome::made;
}

// By the code that will read it from now on.
void CompressedCopy::verify(const std::shared_ptr<File>& file, uint32_t length) {
  file->uncache();
  SegmentScan scan(std::make_shared<SegmentReader>(std::make_unique<LocalSegment>(file), original_->head()), path_);
  const auto compressed = scan.reader().compressed();
  if (!compressed || !compressed->flaws().empty() || scan.size() != length ||
      !walkSound(scan, [](const Record& /*record*/, uint32_t /*offset*/, bool /*isKept*/) {})) {
    throw TryLater("the compressed copy of " + path_ +
                   " did not read back as it was written, so the original was kept; check the disk");
  }
}

CompressedCopy::Outcome CompressedCopy::writeTo(const std::shared_ptr<File>& file, uint64_t mostBytes) {
  SegmentScan scan(original_, path_);
  std::optional<BlockPlan> blocks = plan(scan);
  if (!blocks) {
    original_->uncache();  // the flaw may be in the cache alone
    scan = SegmentScan(original_, path_);
    blocks = plan(scan);
  }
  const Outcome outcome = blocks ? write(scan, *blocks, *file, mostBytes) : Outcome::damaged;
  if (outcome != Outcome::made) return outcome;
  file->sync();
  verify(file, scan.size());
  return outcome;
}

}  // namespace tidings
