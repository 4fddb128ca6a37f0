#include "store/replay.h"

#include "log/segment_scan.h"

namespace tidings {
namespace {

class Replay {
 public:
  Replay(const Segments& segments, const LogEnd& known, Catalog& catalog)
      : segments_(segments), known_(known), catalog_(catalog) {}

  Replayed run(Position from) {
    const std::vector<uint32_t> numbers = segments_.list();
    result_.lastSegment = std::max({from.segment, known_.position.segment, numbers.empty() ? 0 : numbers.back()});
    for (lastArticleIn_ = from.segment; from.segment <= result_.lastSegment;
         from = {from.segment + 1, kFirstRecordOffset}) {
      if (std::ranges::binary_search(numbers, from.segment)) {
        replaySegment(from);
      } else {
        lose(Kind::missing, from.segment, "is missing");
      }
    }
    expectSequence(known_.nextSequence);
    return std::move(result_);
  }

 private:
  using Kind = Replayed::Loss::Kind;

  void replaySegment(Position from) {
    SegmentScan scan(segments_, from.segment);
    const uint32_t known = std::max(from.offset, from.segment == known_.position.segment ? known_.position.offset : 0);
    const bool cut = known > std::max(scan.size(), kFirstRecordOffset);
    if (cut) lose(Kind::cut, from.segment, "was cut short after it had been synced");
    const bool mayBeTorn = from.segment == result_.lastSegment && !cut && !scan.reader().compressed();
    const uint32_t synced = mayBeTorn ? std::max(known, scan.syncedLength(from.offset)) : scan.size();
    const auto rot = [&](uint32_t start, uint32_t stop) {
      if (cut && stop == scan.size()) return;
      lose(Kind::rot, from.segment, "is damaged from byte " + std::to_string(start) + " to " + std::to_string(stop));
      result_.mayHaveLost += ((stop - start) / recordSize(sizeof(ArticleHead))) + 1;
    };
    const uint32_t end = scan.walk(from.offset, synced, std::bind_front(&Replay::apply, this), rot);
    if (!mayBeTorn) return;
    result_.end = {from.segment, end};
    if (end > synced) result_.unsure = scan.copy(synced, end);
  }

  void apply(const Record& record, Position position) {
    if (record.type == RecordType::article || record.type == RecordType::remembered) {
      expectSequence(ByteReader(record.payload).take<uint64_t>());
      lastArticleIn_ = position.segment;
      explained_ = false;
    }
    catalog_.apply(record, position);
  }

  // A segment that was cut between two records shows only by the sequence numbers that are left out.
  void expectSequence(uint64_t sequence) {
    if (sequence <= catalog_.totals.nextSequence) return;
    result_.mayHaveLost += sequence - catalog_.totals.nextSequence;
    if (!explained_) lose(Kind::cut, lastArticleIn_, "or the segment after it was cut short");
  }

  void lose(Kind kind, uint32_t segment, std::string cause) {
    result_.losses.push_back({kind, segment, std::move(cause)});
    explained_ = true;
  }

  const Segments& segments_;
  const LogEnd& known_;
  Catalog& catalog_;
  Replayed result_;
  uint32_t lastArticleIn_ = 0;
  bool explained_ = false;  // a loss has been noted since that article
};

}  // namespace

Replayed replayLog(const Segments& segments, Position from, const LogEnd& known, Catalog& catalog) {
  return Replay(segments, known, catalog).run(from);
}

}  // namespace tidings
