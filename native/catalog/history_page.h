// The history entries of one range of sequence numbers, with their links and sets of sites.
// A page at rest is a mapped file; the first change copies it into memory until the next checkpoint.
// A mapped file can rot after it was verified. So a call that meets an impossible value throws BadData, and so does
// the first change unless the checksum still holds.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "log/format.h"
#include "system/bits.h"
#include "system/file_system.h"

namespace tidings {

class HistoryPage {
 public:
  static constexpr uint64_t kSlots = 16384;
  static constexpr std::string_view kMagic = "TDNG-HIS";

  explicit HistoryPage(uint64_t first) : first_(first) {}
  HistoryPage(const HistoryPage&) = delete;
  HistoryPage& operator=(const HistoryPage&) = delete;
  ~HistoryPage() = default;

  // Takes the contents of a file that encode() made; `payload` lies within `mapping`.
  void adopt(std::unique_ptr<Mapping> mapping, std::string_view payload, uint64_t file);
  // Leaves out forgotten entries; empty if there are no others.
  [[nodiscard]] std::string encode() const;

  // Which slots are live and which are held, in two bits each: enough to rebuild a damaged page from the log without
  // reviving anything. Empty if none is, and one byte if all are live.
  [[nodiscard]] std::string summarise() const;
  static State stateIn(std::string_view summary, uint64_t slot);
  std::string summary;  // of file()

  [[nodiscard]] uint64_t first() const { return first_; }
  [[nodiscard]] uint64_t sequenceOf(const Entry& entry) const { return first_ + entry.slot; }
  // Views are good until the next change.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::span<const Entry> entriesFrom(uint64_t sequence) const;
  [[nodiscard]] std::span<const Link> linksOf(const Entry& entry) const {
    if (size_t{entry.firstLink} + entry.linkCount > links_.size()) damaged();
    const std::span<const Link> links = links_.subspan(entry.firstLink, entry.linkCount);
    if (mapping_ && std::ranges::any_of(links, [this](const Link& link) { return link.group() > highestGroup_; }))
      damaged();
    return links;
  }

  [[nodiscard]] ConstBits set(uint32_t at) const {
    if (at >= words_.size() || words_[at] >= words_.size() - at) damaged();
    const ConstBits sites = words_.subspan(at + 1, words_[at]);
    if (mapping_ && widthOf(sites) > widestSet_) damaged();
    return sites;
  }

  // Verifies it and copies it into memory, as any change does.
  void load() { own(); }
  // Entries must be added in order.
  void add(Entry entry, std::span<const Link> links, ConstBits sites);
  Entry& change(uint64_t sequence);
  std::span<Link> changeLinks(const Entry& entry);
  // Returns the place of a set; equal sets mostly share one. Place 0 is the empty set.
  uint32_t intern(ConstBits set);

  // The file that holds exactly these contents, or 0 if they have changed since.
  [[nodiscard]] uint64_t file() const { return file_; }
  [[nodiscard]] uint64_t fileBytes() const { return mapping_ ? mapping_->bytes().size() : 0; }
  // Tells whether a page changed while a checkpoint was being written.
  [[nodiscard]] uint64_t changes() const { return changes_; }

 private:
  struct Contents {
    std::vector<Entry> entries;
    std::vector<Link> links;
    std::vector<uint64_t> words{0};
    std::array<uint32_t, 512> recentSets{};  // by hash
  };

  [[noreturn]] void damaged() const;
  Contents& own();
  void aimAtContents();

  uint64_t first_;
  uint64_t file_ = 0;
  uint64_t changes_ = 0;
  std::unique_ptr<Mapping> mapping_;
  std::unique_ptr<Contents> contents_;
  std::span<const Entry> entries_;
  std::span<const Link> links_;
  ConstBits words_;
  // When it was mapped.
  uint32_t highestGroup_ = 0;
  size_t widestSet_ = 0;
};

}  // namespace tidings
