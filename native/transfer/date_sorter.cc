#include "transfer/date_sorter.h"

#include <algorithm>

#include "system/bytes.h"
#include "system/errors.h"

namespace tidings {

void DateSorter::add(int64_t date, std::initializer_list<std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  if (records_.size() + size > runBytes_) writeRun();
  records_.reserve(runBytes_);
  entries_.push_back({{date, size}, records_.size(), 0});
  for (const std::string_view part : parts) records_ += part;
}

void DateSorter::writeRun() {
  constexpr size_t kWriteBytes = size_t{256} << 10;
  if (entries_.empty()) return;
  if (!file_) file_ = scratch_.disk->scratch(scratch_.folder);
  std::ranges::sort(entries_, {}, &Entry::order);
  const uint64_t first = inFile_ + sizeof(Head);
  std::string out;
  for (const Entry& entry : entries_) {
    out.append(bytesOf(entry.head)).append(records_, entry.offset, entry.head.size);
    if (out.size() < kWriteBytes && &entry != &entries_.back()) continue;
    file_->write(inFile_, out);
    inFile_ += out.size();
    out.clear();
  }
  runs_.push_back({entries_.front().head, first, inFile_});
  entries_.clear();
  records_.clear();
}

void DateSorter::drain(const std::function<void(std::string_view)>& visit) {
  if (!file_) {
    std::ranges::sort(entries_, {}, &Entry::order);
    for (const Entry& entry : entries_) visit(std::string_view(records_).substr(entry.offset, entry.head.size));
    return;
  }
  writeRun();
  std::ranges::make_heap(runs_, std::greater(), &Entry::order);
  while (!runs_.empty()) {
    std::ranges::pop_heap(runs_, std::greater(), &Entry::order);
    Entry& run = runs_.back();
    const bool last = run.offset + run.head.size == run.runEnd;
    records_.resize(run.head.size + (last ? 0 : sizeof(Head)));
    if (file_->read(run.offset, records_) < records_.size())
      throw TryLater("a scratch file was cut while it was in use");
    visit(std::string_view(records_).substr(0, run.head.size));
    if (last) {
      runs_.pop_back();
      continue;
    }
    run.offset += records_.size();
    run.head = load<Head>(records_.data() + run.head.size);
    std::ranges::push_heap(runs_, std::greater(), &Entry::order);
  }
}

}  // namespace tidings
