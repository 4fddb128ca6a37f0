#include "store/article_stream.h"

#include "system/crc32c.h"
#include "system/errors.h"

namespace tidings {

ArticleStream::ArticleStream(Store& store, uint64_t sequence) : reader_(store) {
  const auto [position, recordBytes] = store.readAhead([&](const ReadView& view) -> std::pair<Position, uint32_t> {
    const Found found = view.at(sequence);
    if (!found || !found->stored()) return {};
    if (found->recordBytes > kPieceBytes && found->position < store.durable())
      file_ = store.segments_.open(found->position.segment);
    return {found->position, found->recordBytes};
  });
  if (file_ && !file_->remote() && verify(sequence, position.offset, recordBytes)) return;
  // The reader waits for an article that has just been moved, marks a damaged one as lost, and asks the bucket once.
  file_ = nullptr;
  if (const ArticleRecord* record = reader_.read(sequence)) whole_ = record->article;
  size_ = whole_.size();
}

// The whole record is checked before any of it is given out.
bool ArticleStream::verify(uint64_t sequence, uint32_t offset, uint32_t recordBytes) {
  if (file_->length() < uint64_t{offset} + recordBytes) return false;
  const uint64_t payload = offset + sizeof(RecordHead);
  const std::string_view heads = readFile(offset, payload + sizeof(ArticleHead));
  const auto record = load<RecordHead>(heads.data());
  const auto article = load<ArticleHead>(heads.data() + sizeof record);
  if (recordSize(record.length) != recordBytes || (record.flags & RecordHead::kErased) != 0 ||
      article.sequence != sequence || article.size > record.length)
    return false;
  const uint64_t end = payload + record.length;
  uint32_t checksum = 0;
  start_ = end - article.size;
  for (uint64_t at = payload; at < end; at += kPieceBytes) {
    const std::string_view piece = readFile(at, end);
    checksum = crc32c(piece, checksum);
    holdsNul_ = holdsNul_ || piece.find('\0', std::max(start_, at) - at) != std::string_view::npos;
  }
  size_ = article.size;
  return checksum == record.payloadChecksum;
}

std::string_view ArticleStream::readFile(uint64_t offset, uint64_t end) {
  const std::span<char> room = buffer_.atLeast(std::min<uint64_t>(end - offset, kPieceBytes));
  if (file_->read(offset, room) != room.size()) throw BadData("a segment of the log was cut while it was being read");
  return {room.data(), room.size()};
}

std::string_view ArticleStream::read(uint64_t offset) {
  if (offset >= size_) return {};
  return file_ ? readFile(start_ + offset, start_ + size_) : whole_.substr(offset, kPieceBytes);
}

}  // namespace tidings
