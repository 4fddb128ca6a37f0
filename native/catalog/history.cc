#include "catalog/history.h"

namespace tidings {

Found History::find(const Hash128& id) const {
  Found found;
  const uint64_t sequence = ids_.find(id, [&](uint64_t candidate) {
    found = at(candidate);
    return found && found->id == id;
  });
  return sequence == 0 ? Found{} : found;
}

Found History::at(uint64_t sequence) const {
  const auto page = pages_.find(firstOfPage(sequence));
  if (page == pages_.end()) return {};
  const std::span<const Entry> rest = page->second.entriesFrom(sequence);
  if (rest.empty() || page->second.sequenceOf(rest.front()) != sequence) return {};
  return {&page->second, rest.data()};
}

HistoryPage& History::pageOf(uint64_t sequence) {
  const uint64_t first = firstOfPage(sequence);
  if (!pages_.empty() && pages_.rbegin()->first == first) return pages_.rbegin()->second;
  return pages_.try_emplace(first, first).first->second;
}

void History::indexIds() {
  size_t count = 0;
  for (const auto& [first, page] : pages_) count += page.entries().size();
  ids_.reserve(count);
  for (const auto& [first, page] : pages_) {
    const std::span<const Entry> entries = page.entries();
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i + 16 < entries.size()) ids_.prefetch(entries[i + 16].id);
      ids_.insert(entries[i].id, page.sequenceOf(entries[i]));
    }
  }
}

void History::add(uint64_t sequence, Entry entry, std::span<const Link> links, ConstBits sites) {
  entry.slot = static_cast<uint16_t>(sequence % HistoryPage::kSlots);
  pageOf(sequence).add(entry, links, sites);
  ids_.insert(entry.id, sequence);
}

}  // namespace tidings
