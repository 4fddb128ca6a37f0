#include "store/article_reader.h"

#include <future>

namespace tidings {

constexpr size_t kReadBytes = size_t{512} << 10;
constexpr size_t kMostFiles = 4;             // open for one read
constexpr uint32_t kGapWorthReading = 4096;  // copying this much costs about as much as another call
constexpr uint32_t kRemoteGapWorthReading = 32 << 10;
constexpr size_t kRequestsAtOnce = 8;

bool ArticleReader::Extent::isNear(uint32_t offset) const {
  const uint32_t gap = offset - (position.offset + bytes);
  return gap <= kGapWorthReading || (gap <= kRemoteGapWorthReading && file->remote());
}

std::span<const ArticleRecord> ArticleReader::next() {
  records_.clear();
  while (records_.empty() && !unread_.empty()) {
    const std::span<const uint64_t> before = unread_;
    try {
      readPlanned(store_.readAhead([this](const ReadView& view) { return plan(view); }));
    } catch (const TryLater&) {
      unread_ = before;  // so that another call passes over none of them
      throw;
    }
  }
  return records_;
}

void ArticleReader::readPlanned(size_t total) {
  if (total == 0 && !unread_.empty()) store_.awaitDurable();
  std::span<char> room = buffer_.atLeast(total <= kReadBytes / 8 ? total : std::max(total, 2 * kReadBytes));
  if (extents_.size() > 1) fetchRemote(room);
  std::span<const Wanted> wanted = wanted_;
  for (const Extent& extent : extents_) {
    if (!fetch(extent, room, wanted.first(extent.records), false)) {
      extent.file->uncache();  // the flaw may be in the cache alone
      fetch(extent, room, wanted.first(extent.records), true);
    }
    room = room.subspan(extent.bytes);
    wanted = wanted.subspan(extent.records);
  }
  extents_.clear();
}

// A group's articles lie far apart, and a request takes as long for one of them as for hundreds.
void ArticleReader::fetchRemote(std::span<char> room) {
  std::vector<std::pair<Extent*, std::span<char>>> remote;
  for (Extent& extent : extents_) {
    if (extent.file->remote()) remote.emplace_back(&extent, room.first(extent.bytes));
    room = room.subspan(extent.bytes);
  }
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < remote.size(); i = next++) {
      const auto [extent, into] = remote[i];
      try {
        extent->fetched = extent->file->read(extent->position.offset, into);
      } catch (const TryLater&) {
        next = remote.size();  // the others need not wait for the same answer hundreds of times
        throw;
      }
    }
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min(remote.size(), kRequestsAtOnce); ++i)
    others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

const ArticleRecord* ArticleReader::read(uint64_t sequence) {
  start({&sequence, 1});
  return next().empty() ? nullptr : records_.data();
}

// Files are opened under the lock, so that they stay readable wherever their articles move to, and are read after it.
// A plan ends before an article that has just been moved and is not yet on the disk. In bulk, several records must
// share a stretch, since reading the next one would give up their memory.
size_t ArticleReader::plan(const ReadView& view) {
  wanted_.clear();
  extents_.clear();
  size_t total = 0;
  size_t files = 0;
  durable_ = store_.durable();
  for (; !unread_.empty() && total < kReadBytes; unread_ = unread_.subspan(1)) {
    const Found found = view.at(unread_.front());
    if (!found || !found->stored()) continue;
    const Position at = found->position;
    if (at >= durable_ && at >= store_.end()) throw BadData("history was damaged while it was in use");
    if (at >= durable_) break;
    if (ahead_ && !wanted_.empty() && !ReadAhead::inOneStretch(wanted_.front().position, at, found->recordBytes)) break;
    Extent* last = extents_.empty() ? nullptr : &extents_.back();
    const bool sameFile = last != nullptr && last->position.segment == at.segment;
    if (!sameFile && ++files > kMostFiles) break;
    if (!sameFile || !last->isNear(at.offset)) {
      extents_.push_back({sameFile ? last->file : store_.segments_.open(at.segment), at, 0, 0, std::nullopt});
    }
    Extent& extent = extents_.back();
    const uint32_t bytes = at.offset + found->recordBytes - extent.position.offset;
    total += bytes - extent.bytes;
    extent.bytes = bytes;
    ++extent.records;
    wanted_.push_back({unread_.front(), at, found->recordBytes});
  }
  return total;
}

// Unless it is the last try, one damaged record makes it give none, and return false.
bool ArticleReader::fetch(const Extent& extent, std::span<char> room, std::span<const Wanted> wanted, bool lastTry) {
  room = room.first(extent.bytes);
  const std::string_view bytes = [&]() -> std::string_view {
    if (extent.fetched && !lastTry) return {room.data(), *extent.fetched};
    if (ahead_ && !lastTry) return ahead_->read(*extent.file, extent.position, room, durable_);
    return {room.data(), extent.file->read(extent.position.offset, room)};
  }();
  const size_t before = records_.size();
  const uint32_t salt = extent.file->head().salt;
  for (const Wanted& one : wanted) {  // NOLINT(readability-use-anyofallof): it collects the records
    const size_t start = std::min<size_t>(one.position.offset - extent.position.offset, bytes.size());
    const auto record = readRecord(bytes.substr(start, one.bytes), salt, one.position.offset);
    if (record && !record->erased && record->payload.starts_with(bytesOf(one.sequence))) {
      records_.push_back(ArticleRecord::decode(record->payload));
    } else if (lastTry && extent.file->remote()) {
      throw TryLater("segment " + std::to_string(one.position.segment) +
                     " came from the object store damaged at byte " + std::to_string(one.position.offset) +
                     "; if that lasts, run \"tidings check\"");
    } else if (lastTry) {
      markLost(one);
    } else {
      records_.resize(before);
      return false;
    }
  }
  return true;
}

void ArticleReader::markLost(const Wanted& wanted) {
  store_.write([&](Transaction& transaction) {
    const Found found = transaction.at(wanted.sequence);
    if (found && found->stored() && found->position == wanted.position)
      transaction.mark(std::array{Mark{wanted.sequence, State::lost, Mark::kOnReading}});
  });
}

}  // namespace tidings
