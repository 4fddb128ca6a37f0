#include "log/segments.h"

#include <algorithm>

#include "article/ascii.h"
#include "log/sealed_file.h"
#include "system/bytes.h"

namespace tidings {

// A compressed one holds its index and a block in memory: about 160 kB, with segments of the usual size.
constexpr size_t kKeptOpen = 32;

SegmentFile SegmentFile::of(SegmentReader& reader) {
  const uint64_t bytes = reader.source().size();
  const auto compressed = reader.compressed();
  if (!compressed) return {bytes, bytes};
  return {bytes, compressed->length(), true, compressed->head().keptBytes, compressed->head().indexChecksum};
}

uint32_t Segments::saltOf(uint32_t number) const { return static_cast<uint32_t>(siphash(key_, bytesOf(number)).low); }

std::string Segments::headOf(uint32_t number) const {
  const SegmentHead head{key_, number, saltOf(number)};
  return sealFor(kSegmentMagic, bytesOf(head)).append(bytesOf(head));
}

std::vector<uint32_t> Segments::list() const { return numbersWith("log"); }

std::vector<uint32_t> Segments::numbersWith(std::string_view suffix) const {
  std::vector<uint32_t> numbers;
  if (!disk_.exists(folder_)) return numbers;
  for (const std::string& name : disk_.list(folder_)) {
    std::string_view rest = name;
    const auto number = parseNumber(takeUntil(rest, '.'));
    if (number && rest == suffix) numbers.push_back(static_cast<uint32_t>(*number));
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::shared_ptr<File> Segments::create(uint32_t number) {
  std::shared_ptr<File> file = disk_.create(pathOf(number));
  file->write(0, headOf(number));
  syncFolder();
  return file;
}

// The one place that chooses where a segment's bytes come from.
std::shared_ptr<SegmentReader> Segments::readerOf(uint32_t number, bool knownPlain) const {
  return std::make_shared<SegmentReader>(std::make_unique<LocalSegment>(disk_.open(pathOf(number))),
                                         SegmentHead{key_, number, saltOf(number)}, knownPlain);
}

std::shared_ptr<SegmentReader> Segments::open(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [held, reader] : open_) {
    if (held == number) return reader;
  }
  open_.emplace_front(number, readerOf(number, number > lastCompressed_));
  if (open_.size() > kKeptOpen) open_.pop_back();
  return open_.front().second;
}

std::shared_ptr<SegmentReader> Segments::openAlone(uint32_t number) const { return readerOf(number, false); }

std::unique_ptr<File> Segments::openPastCache(uint32_t number) const {
  std::unique_ptr<File> file = disk_.open(pathOf(number));
  file->bypassCache();
  return file;
}

void Segments::close(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [number](const auto& held) { return held.first == number; });
}

void Segments::removeDraft(uint32_t number) {
  if (disk_.exists(draftPathOf(number))) disk_.remove(draftPathOf(number));
}

void Segments::removeDrafts() {
  for (const uint32_t number : numbersWith("new")) removeDraft(number);
}

void Segments::replaceByDraft(uint32_t number, const SegmentFile& draft) {
  {
    const std::scoped_lock lock(mutex_);
    lastCompressed_ = std::max(lastCompressed_, number);
  }
  removedSome_ = true;
  disk_.rename(draftPathOf(number), pathOf(number));
  close(number);
  note(number, draft);
}

void Segments::remove(uint32_t number) {
  close(number);
  removedSome_ = true;
  removeDraft(number);
  disk_.remove(pathOf(number));
  const std::scoped_lock lock(mutex_);
  totalBytes_ -= files_[number].bytes;
  files_.erase(number);
}

void Segments::syncRemovals() {
  if (!removedSome_) return;
  syncFolder();
  removedSome_ = false;
}

void Segments::measure() {
  uint32_t lastCompressed = 0;
  for (const uint32_t number : list()) {
    const SegmentFile file = SegmentFile::of(*openAlone(number));
    if (file.compressed) lastCompressed = number;
    note(number, file);
  }
  const std::scoped_lock lock(mutex_);
  lastCompressed_ = lastCompressed;
}

void Segments::note(uint32_t number, const SegmentFile& file) {
  const std::scoped_lock lock(mutex_);
  totalBytes_ += file.bytes - std::exchange(files_[number], file).bytes;
}

SegmentFiles Segments::files() {
  const std::scoped_lock lock(mutex_);
  return files_;
}

std::optional<SegmentFile> Segments::fileOf(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  const auto file = files_.find(number);
  return file == files_.end() ? std::nullopt : std::optional(file->second);
}

uint64_t Segments::totalBytes() {
  const std::scoped_lock lock(mutex_);
  return totalBytes_;
}

}  // namespace tidings
