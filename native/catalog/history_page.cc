#include "catalog/history_page.h"

#include <algorithm>

#include "log/sealed_file.h"
#include "log/serial.h"

namespace tidings {

void HistoryPage::adopt(std::unique_ptr<Mapping> mapping, std::string_view payload, uint64_t file) {
  ByteReader reader(payload);
  const auto head = reader.take<PageHead>();
  entries_ = reader.takeArray<Entry>(head.entries);
  words_ = reader.takeArray<uint64_t>(head.words);
  links_ = reader.takeArray<Link>(head.links);
  mapping_ = std::move(mapping);
  contents_.reset();
  file_ = file;
  for (const Link& link : links_) highestGroup_ = std::max(highestGroup_, link.group());
  for (size_t at = 0; at < words_.size(); at += words_[at] + 1)
    widestSet_ = std::max(widestSet_, widthOf(words_.subspan(at + 1, words_[at])));
}

void HistoryPage::damaged() const {
  throw BadData("the file history/" + numberedName(file_) + " of the store was damaged while it was in use");
}

std::string HistoryPage::encode() const {
  const auto forgotten = [](const Entry& entry) { return entry.state == State::forgotten; };
  const HistoryPage* page = this;
  HistoryPage packed(first_);
  if (std::ranges::any_of(entries_, forgotten)) {
    for (Entry entry : entries_) {
      if (forgotten(entry)) continue;
      entry.unsent = packed.intern(set(entry.unsent));
      packed.add(entry, linksOf(entry), set(entry.sites));
    }
    page = &packed;
  }
  if (page->entries_.empty()) return {};
  const PageHead head{page->entries_.size(), page->words_.size(), page->links_.size()};
  std::string bytes;
  bytes.reserve(sizeof head + page->entries_.size_bytes() + page->words_.size_bytes() + page->links_.size_bytes());
  bytes.append(bytesOf(head)).append(bytesIn(page->entries_)).append(bytesIn(page->words_));
  return bytes.append(bytesIn(page->links_));
}

std::string HistoryPage::summarise() const {
  std::string bits(kSlots / 4, '\0');
  for (const Entry& entry : entries_) {
    if (!entry.stored()) continue;
    char& four = bits[entry.slot / 4];
    four = static_cast<char>(four | ((entry.state == State::live ? 1 : 2) << (2 * (entry.slot % 4))));
  }
  if (bits.find_first_not_of('\0') == std::string::npos) return {};
  return bits.find_first_not_of('\x55') == std::string::npos ? bits.substr(0, 1) : bits;
}

State HistoryPage::stateIn(std::string_view summary, uint64_t slot) {
  const int bits = summary.empty() ? 0 : (summary[slot / 4 % summary.size()] >> (2 * (slot % 4))) & 3;
  return std::array{State::expired, State::live, State::held, State::expired}.at(static_cast<size_t>(bits));
}

std::span<const Entry> HistoryPage::entriesFrom(uint64_t sequence) const {
  if (sequence <= first_ || entries_.empty()) return entries_;
  const uint64_t slot = sequence - first_;
  // Until entries are forgotten, a slot is an index.
  const uint64_t guess = slot - entries_.front().slot;
  if (guess < entries_.size() && entries_[guess].slot == slot) return entries_.subspan(guess);
  return {std::ranges::lower_bound(entries_, slot, {}, [](const Entry& entry) { return uint64_t{entry.slot}; }),
          entries_.end()};
}

HistoryPage::Contents& HistoryPage::own() {
  ++changes_;
  if (contents_) return *contents_;
  if (mapping_ && !unseal(kMagic, mapping_->bytes(), "a page of history")) damaged();
  contents_ = std::make_unique<Contents>();
  if (mapping_) {
    contents_->entries.assign(entries_.begin(), entries_.end());
    contents_->links.assign(links_.begin(), links_.end());
    contents_->words.assign(words_.begin(), words_.end());
  }
  aimAtContents();
  mapping_.reset();
  file_ = 0;
  return *contents_;
}

void HistoryPage::aimAtContents() {
  entries_ = contents_->entries;
  links_ = contents_->links;
  words_ = contents_->words;
}

void HistoryPage::add(Entry entry, std::span<const Link> links, ConstBits sites) {
  Contents& contents = own();
  contents.entries.reserve(kSlots);
  contents.links.reserve(2 * kSlots);
  entry.sites = intern(sites);
  entry.firstLink = static_cast<uint32_t>(contents.links.size());
  entry.linkCount = static_cast<uint16_t>(links.size());
  contents.links.insert(contents.links.end(), links.begin(), links.end());
  contents.entries.push_back(entry);
  aimAtContents();
}

Entry& HistoryPage::change(uint64_t sequence) {
  Contents& contents = own();
  return contents.entries[entries_.size() - entriesFrom(sequence).size()];
}

std::span<Link> HistoryPage::changeLinks(const Entry& entry) {
  const size_t from = entry.firstLink;
  const size_t count = entry.linkCount;
  return std::span(own().links).subspan(from, count);
}

uint32_t HistoryPage::intern(ConstBits set) {
  Contents& contents = own();
  if (set.empty()) return 0;
  uint64_t hash = 0;
  for (const uint64_t word : set) hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  uint32_t& recent = contents.recentSets[hash >> 55];
  if (std::ranges::equal(this->set(recent), set)) return recent;
  recent = static_cast<uint32_t>(contents.words.size());
  contents.words.push_back(set.size());
  contents.words.insert(contents.words.end(), set.begin(), set.end());
  aimAtContents();
  return recent;
}

}  // namespace tidings
