#include "log/segments.h"

#include <algorithm>

#include "article/ascii.h"
#include "log/sealed_file.h"
#include "system/bytes.h"

namespace tidings {

constexpr size_t kKeptOpen = 32;

uint32_t Segments::saltOf(uint32_t number) const { return static_cast<uint32_t>(siphash(key_, bytesOf(number)).low); }

std::string Segments::headOf(uint32_t number) const {
  const SegmentHead head{key_, number, saltOf(number)};
  return sealFor(kSegmentMagic, bytesOf(head)).append(bytesOf(head));
}

std::vector<uint32_t> Segments::list() const {
  std::vector<uint32_t> numbers;
  if (!disk_.exists(folder_)) return numbers;
  for (const std::string& name : disk_.list(folder_)) {
    std::string_view suffix = name;
    const auto number = parseNumber(takeUntil(suffix, '.'));
    if (number && suffix == "log") numbers.push_back(static_cast<uint32_t>(*number));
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

std::shared_ptr<File> Segments::open(uint32_t number) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [held, file] : open_) {
    if (held == number) return file;
  }
  open_.emplace_front(number, disk_.open(pathOf(number)));
  if (open_.size() > kKeptOpen) open_.pop_back();
  return open_.front().second;
}

std::unique_ptr<File> Segments::openPastCache(uint32_t number) const {
  std::unique_ptr<File> file = disk_.open(pathOf(number));
  file->bypassCache();
  return file;
}

void Segments::remove(uint32_t number) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(open_, [number](const auto& held) { return held.first == number; });
  }
  removedSome_ = true;
  disk_.remove(pathOf(number));
  const std::scoped_lock lock(mutex_);
  totalBytes_ -= sizes_[number];
  sizes_.erase(number);
}

void Segments::syncRemovals() {
  if (!removedSome_) return;
  syncFolder();
  removedSome_ = false;
}

void Segments::measure() {
  for (const uint32_t number : list()) resized(number, disk_.open(pathOf(number))->size());
}

void Segments::resized(uint32_t number, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  totalBytes_ += size - std::exchange(sizes_[number], size);
}

std::map<uint32_t, uint64_t> Segments::sizes() {
  const std::scoped_lock lock(mutex_);
  return sizes_;
}

uint64_t Segments::totalBytes() {
  const std::scoped_lock lock(mutex_);
  return totalBytes_;
}

}  // namespace tidings
