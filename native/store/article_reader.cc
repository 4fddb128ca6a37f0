#include "store/article_reader.h"

namespace tidings {

constexpr size_t kReadBytes = size_t{512} << 10;
constexpr uint32_t kGapWorthReading = 4096;  // copying this much costs about as much as another call

std::span<const ArticleRecord> ArticleReader::read(std::span<const uint64_t>& sequences) {
  size_t total = plan(sequences);
  for (; total == 0 && !sequences.empty(); total = plan(sequences)) store_.awaitDurable();
  std::span<char> room = buffer_.atLeast(total <= kReadBytes / 8 ? total : std::max(total, 2 * kReadBytes));
  std::span<const Wanted> wanted = wanted_;
  records_.clear();
  for (const Extent& extent : extents_) {
    const size_t count = extent.file->read(extent.position.offset, room.first(extent.bytes));
    decode(extent, {room.data(), count}, wanted.first(extent.records));
    room = room.subspan(extent.bytes);
    wanted = wanted.subspan(extent.records);
  }
  extents_.clear();
  return records_;
}

const ArticleRecord* ArticleReader::read(uint64_t sequence) {
  std::span<const uint64_t> one(&sequence, 1);
  return read(one).empty() ? nullptr : records_.data();
}

// Files are opened under the lock, so that they stay readable wherever their articles move to.
// A plan ends before an article that has just been moved and is not yet on the disk.
size_t ArticleReader::plan(std::span<const uint64_t>& sequences) {
  wanted_.clear();
  extents_.clear();
  size_t total = 0;
  const Store::Access catalog(store_);
  const Position durable = store_.log().durable();
  for (; !sequences.empty() && total < kReadBytes; sequences = sequences.subspan(1)) {
    const Found found = catalog->history.at(sequences.front());
    if (!found || !found->stored()) continue;
    const Position at = found->position;
    if (at >= durable) break;
    Extent* last = extents_.empty() ? nullptr : &extents_.back();
    const bool sameFile = last != nullptr && last->position.segment == at.segment;
    if (!sameFile || at.offset - (last->position.offset + last->bytes) > kGapWorthReading) {
      extents_.push_back({sameFile ? last->file : store_.segments().open(at.segment), at, 0, 0});
    }
    Extent& extent = extents_.back();
    const uint32_t bytes = at.offset + found->recordBytes - extent.position.offset;
    total += bytes - extent.bytes;
    extent.bytes = bytes;
    ++extent.records;
    wanted_.push_back({sequences.front(), at, found->recordBytes});
  }
  return total;
}

void ArticleReader::decode(const Extent& extent, std::string_view bytes, std::span<const Wanted> wanted) {
  const uint32_t salt = store_.segments().saltOf(extent.position.segment);
  for (const Wanted& one : wanted) {
    const size_t start = std::min<size_t>(one.position.offset - extent.position.offset, bytes.size());
    if (const auto record = readRecord(bytes.substr(start, one.bytes), salt, one.position.offset)) {
      records_.push_back(ArticleRecord::decode(record->payload));
    } else {
      markLost(one);
    }
  }
}

void ArticleReader::markLost(const Wanted& wanted) {
  store_.view([&](Store::Access& catalog) {
    const Found found = catalog->history.at(wanted.sequence);
    if (!found || !found->stored() || found->position != wanted.position) return false;
    const Mark mark{wanted.sequence, State::lost, 0};
    catalog.mark({&mark, 1});
    catalog->report(store_.segments().pathOf(wanted.position.segment) + " is damaged at byte " +
                    std::to_string(wanted.position.offset) +
                    "; the article there is lost, and will be accepted if it is sent again");
    return true;
  });
}

}  // namespace tidings
