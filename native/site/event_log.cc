#include "site/event_log.h"

#include <algorithm>

#include "article/ascii.h"
#include "log/format.h"
#include "log/sealed_file.h"
#include "system/crc32c.h"

namespace tidings {
namespace {

constexpr std::string_view kEventsMagic = "TDNG-REF";
constexpr size_t kFilesKept = 4;
constexpr size_t kLongestText = 500;

}  // namespace

struct EventLog::Note {
  uint64_t serial;
  uint64_t beforeSequence;
  uint64_t hash;
  Verdict verdict;
  std::string_view id;
  std::string_view detail;
  const EventContext* context;

  [[nodiscard]] Event copy() const {
    return {serial, beforeSequence, verdict, std::string(id), std::string(detail), *context};
  }
};

EventLog::EventLog(FileSystem& disk, const std::string& folder, uint64_t fileBytes, Clock clock)
    : disk_(disk), fileBytes_(fileBytes), clock_(std::move(clock)) {
  rings_[0].prefix = folder + "/refused-";
  rings_[1].prefix = folder + "/duplicate-";
  disk_.makeFolder(folder);
  for (const std::string& name : disk_.list(folder)) {
    std::string_view number = name;
    Ring& ring = rings_[takeUntil(number, '-') == "duplicate" ? 1 : 0];
    if (const auto first = parseNumber(number)) ring.files.push_back(*first);
  }
  for (Ring& ring : rings_) reopen(ring);
}

// Carries on in the newest file, unless a crash has left it torn.
void EventLog::reopen(Ring& ring) {
  if (ring.files.empty()) return;
  std::ranges::sort(ring.files);
  nextSerial_ = std::max(nextSerial_, ring.files.back() + 1);
  const std::string contents = contentsOf(ring, ring.files.back());
  ring.size = visitBlocks(contents, [this](const Note& note) {
    nextSerial_ = std::max(nextSerial_, note.serial + 1);
    lastRun_ = std::max(lastRun_, note.context->run);
    return true;
  });
  if (ring.size > 0 && ring.size == contents.size())
    ring.open = disk_.open(ring.prefix + numberedName(ring.files.back()));
}

void EventLog::note(const Transaction& transaction, Verdict verdict, const Hash128& hash, std::string_view id,
                    std::string_view detail) {
  Ring& ring = rings_[verdict == Verdict::duplicate || verdict == Verdict::accepted ? 1 : 0];
  if (ring.pending.bytes.empty()) ring.firstPending = nextSerial_;
  ring.pending.add(std::array<uint64_t, 3>{nextSerial_++, transaction.totals().nextSequence, hash.low});
  ring.pending.add(verdict);
  ring.pending.addText(id.substr(0, kLongestText));
  ring.pending.addText(detail.substr(0, kLongestText));
}

void EventLog::flush(const Transaction& transaction, uint64_t run, const std::string& source) {
  for (Ring& ring : rings_) {
    if (ring.pending.bytes.empty()) continue;
    try {
      write(ring, {clock_(), run, transaction.sysRevision(), transaction.activeRevision(), source});
    } catch (const TryLater&) {
      ring.open.reset();
    }
    ring.pending.bytes.clear();
  }
}

void EventLog::write(Ring& ring, const EventContext& context) {
  ByteWriter block;
  block.add(uint64_t{0});  // the checksum and the length
  block.add(context.timeMs);
  block.add(context.run);
  block.add(context.sysRevision);
  block.add(context.activeRevision);
  block.addText(context.source);
  block.bytes += ring.pending.bytes;
  const std::string_view payload = std::string_view(block.bytes).substr(8);
  put(block.bytes.data(), bytesOf(std::array{crc32c(payload), static_cast<uint32_t>(payload.size())}));

  const std::scoped_lock lock(mutex_);
  if (!ring.open || ring.size >= fileBytes_) {
    ring.open = disk_.create(ring.prefix + numberedName(ring.firstPending));
    ring.files.push_back(ring.firstPending);
    for (; ring.files.size() > kFilesKept; ring.files.pop_front())
      disk_.remove(ring.prefix + numberedName(ring.files.front()));
    ring.open->write(0, sealFor(kEventsMagic, {}));
    ring.size = sizeof(FileHead);
  }
  ring.open->write(ring.size, block.bytes);
  ring.size += block.bytes.size();
}

// Empty if the file has been dropped meanwhile.
std::string EventLog::contentsOf(const Ring& ring, uint64_t file) {
  std::unique_lock lock(mutex_);
  if (std::ranges::find(ring.files, file) == ring.files.end()) return {};
  const auto opened = disk_.open(ring.prefix + numberedName(file));
  std::string contents(opened->size(), '\0');
  lock.unlock();
  contents.resize(opened->read(0, contents));
  return contents;
}

// Returns the length that is sound, or 0 if `each` stopped it.
size_t EventLog::visitBlocks(std::string_view contents, const Visit& each) {
  if (!unseal(kEventsMagic, contents, "a file of refusals")) return 0;
  size_t offset = sizeof(FileHead);
  while (contents.size() - offset >= 8) {
    const auto [checksum, length] = load<std::array<uint32_t, 2>>(contents.data() + offset);
    const std::string_view payload = contents.substr(offset + 8, length);
    if (length == 0 || payload.size() != length || crc32c(payload) != checksum) break;
    ByteReader in(payload);
    const EventContext context{in.take<int64_t>(), in.take<uint64_t>(), in.take<uint32_t>(), in.take<uint32_t>(),
                               std::string(in.takeText())};
    while (!in.done()) {
      const Note note{in.take<uint64_t>(),
                      in.take<uint64_t>(),
                      in.take<uint64_t>(),
                      in.take<Verdict>(),
                      in.takeText(),
                      in.takeText(),
                      &context};
      if (!each(note)) return 0;
    }
    offset += 8 + length;
  }
  return offset;
}

void EventLog::visit(const Ring& ring, uint64_t from, const Visit& each) {
  std::unique_lock lock(mutex_);
  const std::deque<uint64_t> files = ring.files;
  lock.unlock();
  bool more = true;
  for (size_t i = 0; i < files.size() && more; ++i) {
    if (i + 1 < files.size() && files[i + 1] <= from) continue;
    visitBlocks(contentsOf(ring, files[i]), [&](const Note& note) { return more = note.serial < from || each(note); });
  }
}

std::vector<Event> EventLog::find(const Hash128& hash, size_t limit) {
  std::vector<Event> found;
  for (const Ring& ring : rings_) {
    std::deque<Event> latest;
    visit(ring, 0, [&](const Note& note) {
      if (note.hash == hash.low && !note.id.empty()) latest.push_back(note.copy());
      if (latest.size() > limit) latest.pop_front();
      return true;
    });
    found.insert(found.end(), latest.begin(), latest.end());
  }
  std::ranges::sort(found, {}, &Event::serial);
  if (found.size() > limit) found.erase(found.begin(), found.end() - static_cast<ptrdiff_t>(limit));
  return found;
}

std::vector<Event> EventLog::read(uint64_t from, uint64_t to, size_t limit) {
  std::vector<Event> found;
  if (from >= to) return found;
  for (const Ring& ring : rings_) {
    const size_t most = found.size() + limit;
    visit(ring, from, [&](const Note& note) {
      if (note.serial < to) found.push_back(note.copy());
      return note.serial < to && found.size() < most;
    });
  }
  std::ranges::sort(found, {}, &Event::serial);
  if (found.size() > limit) found.resize(limit);
  return found;
}

}  // namespace tidings
