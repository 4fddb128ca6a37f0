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

std::vector<uint32_t> Segments::list() const {
  std::vector<uint32_t> numbers;
  std::ranges::set_union(numbersWith("log"), numbersWith("remote"), std::back_inserter(numbers));
  return numbers;
}

std::string Segments::localPathOf(uint32_t number) const {
  return disk_.exists(pathOf(number)) || !disk_.exists(stubPathOf(number)) ? pathOf(number) : stubPathOf(number);
}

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
  const std::scoped_lock steady(naming_);
  const std::string path = localPathOf(number);
  std::unique_ptr<SegmentSource> source;
  if (path == pathOf(number)) {
    source = std::make_unique<LocalSegment>(disk_.open(path));
  } else {
    source = std::make_unique<RemoteSegment>(disk_, path);
  }
  return std::make_shared<SegmentReader>(std::move(source), SegmentHead{key_, number, saltOf(number)}, knownPlain);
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

void Segments::removeIfThere(const std::string& path) {
  if (disk_.exists(path)) disk_.remove(path);
}

void Segments::removeDraft(uint32_t number) { removeIfThere(draftPathOf(number)); }

void Segments::removeDrafts() {
  for (const uint32_t number : numbersWith("new")) removeDraft(number);
  for (const uint32_t number : numbersWith("remote-new")) disk_.remove(pathWith(number, "remote-new"));
  for (const uint32_t number : numbersWith("remote")) {
    if (disk_.exists(pathOf(number))) disk_.remove(stubPathOf(number));
  }
}

void Segments::replace(uint32_t number, const std::string& path, const SegmentFile& file) {
  {
    const std::scoped_lock lock(mutex_);
    if (file.compressed) lastCompressed_ = std::max(lastCompressed_, number);
  }
  removedSome_ = true;
  disk_.rename(path, pathOf(number));
  close(number);
  note(number, file);
  ++edition_;
  if (!disk_.exists(stubPathOf(number))) return;
  syncFolder();
  const std::scoped_lock steady(naming_);
  disk_.remove(stubPathOf(number));
}

void Segments::replaceByStub(uint32_t number, std::string_view stub) {
  const std::string fresh = pathWith(number, "remote-new");
  const auto file = disk_.create(fresh);
  file->write(0, stub);
  file->sync();
  {
    const std::scoped_lock lock(mutex_);
    lastCompressed_ = std::max(lastCompressed_, number);
  }
  disk_.rename(fresh, stubPathOf(number));
  syncFolder();
  removedSome_ = true;
  {
    const std::scoped_lock steady(naming_);
    removeIfThere(pathOf(number));
  }
  close(number);
  measure(number);
}

void Segments::remove(uint32_t number) {
  close(number);
  removedSome_ = true;
  removeDraft(number);
  removeIfThere(stubPathOf(number));
  removeIfThere(pathOf(number));
  ++edition_;
  const std::scoped_lock lock(mutex_);
  totalBytes_ -= files_[number].bytes;
  localBytes_ -= files_[number].localBytes();
  files_.erase(number);
}

void Segments::syncRemovals() {
  if (!removedSome_) return;
  syncFolder();
  removedSome_ = false;
}

void Segments::measure() {
  for (const uint32_t number : list()) measure(number);
  const std::scoped_lock lock(mutex_);
  lastCompressed_ = 0;
  for (const auto& [number, file] : files_) {
    if (file.compressed) lastCompressed_ = number;
  }
}

void Segments::measure(uint32_t number) {
  const auto reader = openAlone(number);
  SegmentFile file = SegmentFile::of(*reader);
  if (reader->remote()) file.stubBytes = disk_.open(stubPathOf(number))->size();
  note(number, file);
}

void Segments::note(uint32_t number, const SegmentFile& file) {
  const std::scoped_lock lock(mutex_);
  const SegmentFile before = std::exchange(files_[number], file);
  totalBytes_ += file.bytes - before.bytes;
  localBytes_ += file.localBytes() - before.localBytes();
}

uint64_t Segments::localBytes() {
  const std::scoped_lock lock(mutex_);
  return localBytes_;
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
