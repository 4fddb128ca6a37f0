// Every Message-ID that is remembered, by sequence number and by hash.
#pragma once

#include <algorithm>
#include <map>

#include "catalog/history_page.h"
#include "catalog/id_index.h"

namespace tidings {

// An entry within its page; good until that page next changes.
struct Found {
  const HistoryPage* page = nullptr;
  const Entry* entry = nullptr;

  explicit operator bool() const { return entry != nullptr; }
  const Entry* operator->() const { return entry; }
  [[nodiscard]] uint64_t sequence() const { return page->sequenceOf(*entry); }
  [[nodiscard]] std::span<const Link> links() const { return page->linksOf(*entry); }
  // Whether it is still filed in a group that `chosen(id)` says yes to.
  [[nodiscard]] bool inAny(const auto& chosen) const {
    return std::ranges::any_of(links(), [&chosen](const Link& link) { return !link.gone() && chosen(link.group()); });
  }
  [[nodiscard]] ConstBits sites() const { return page->set(entry->sites); }
  [[nodiscard]] ConstBits unsent() const { return page->set(entry->unsent); }
};

class History {
 public:
  using Pages = std::map<uint64_t, HistoryPage>;  // by first sequence number

  [[nodiscard]] Found find(const Hash128& id) const;
  [[nodiscard]] Found at(uint64_t sequence) const;

  // Visits the entries in [from, to), in order, while `visit(found)` returns true.
  template <typename Visit>
  void forEach(uint64_t from, uint64_t to, Visit visit) const {
    for (auto page = pages_.lower_bound(firstOfPage(from)); page != pages_.end(); ++page) {
      for (const Entry& entry : page->second.entriesFrom(from)) {
        if (page->first + entry.slot >= to || !visit(Found{&page->second, &entry})) return;
      }
    }
  }

  void add(uint64_t sequence, Entry entry, std::span<const Link> links, ConstBits sites);
  // Once the pages have been loaded.
  void indexIds();
  // Throws BadData if the entry's page has rotted. It is for an entry that is about to change.
  void verify(uint64_t sequence) {
    if (const auto page = pages_.find(firstOfPage(sequence)); page != pages_.end()) page->second.load();
  }

  // Makes the page if there is none.
  HistoryPage& pageOf(uint64_t sequence);

  Pages& pages() { return pages_; }
  [[nodiscard]] const Pages& pages() const { return pages_; }
  IdIndex& ids() { return ids_; }
  [[nodiscard]] const IdIndex& ids() const { return ids_; }

  static uint64_t firstOfPage(uint64_t sequence) { return sequence / HistoryPage::kSlots * HistoryPage::kSlots; }

 private:
  Pages pages_;
  IdIndex ids_;
};

}  // namespace tidings
