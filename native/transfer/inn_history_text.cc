#include "transfer/inn_history_text.h"

#include "article/ascii.h"
#include "system/bytes.h"

namespace tidings {
namespace {

constexpr size_t kMostBadLinesNamed = 10;

struct InnLine {
  InnEntry entry;
  std::string_view token;
};

std::optional<InnLine> parseInnLine(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const std::string_view hash = takeWord(line);
  std::string_view times = takeWord(line);
  const std::optional<uint64_t> arrival = parseNumber(takeUntil(times, '~'));
  takeUntil(times, '~');
  if (hash.size() != 34 || hash.front() != '[' || hash.back() != ']' || !arrival) return std::nullopt;
  const auto asTime = [](uint64_t seconds) { return static_cast<uint32_t>(std::min<uint64_t>(seconds, UINT32_MAX)); };
  InnEntry entry{0, asTime(*arrival), asTime(parseNumber(times).value_or(0))};
  if (std::from_chars(&hash[1], &hash[17], entry.hash, 16).ptr != &hash[17]) return std::nullopt;
  return InnLine{entry, takeWord(line)};
}

// Sorts more entries than memory holds. Hashes are spread evenly, so each range of them gets a scratch file.
class InnEntrySorter {
 public:
  explicit InnEntrySorter(Scratch scratch) : scratch_(std::move(scratch)) {}

  void add(const InnEntry& entry) {
    Part& part = parts_.at(entry.hash >> (64 - kPartBits));
    part.waiting.push_back(entry);
    if (part.waiting.size() < kMostWaiting) return;
    if (!part.file) part.file = scratch_.disk->scratch(scratch_.folder);
    part.file->write(part.written * sizeof entry, bytesIn<InnEntry>(part.waiting));
    part.written += part.waiting.size();
    part.waiting.clear();
  }

  // Of two with one hash, the later arrival is kept.
  void drain(const InnHistory::Take& take) {
    std::vector<InnEntry> entries;
    for (Part& part : parts_) {
      entries.resize(part.written);
      if (part.file) part.file->read(0, {reinterpret_cast<char*>(entries.data()), part.written * sizeof(InnEntry)});
      entries.insert(entries.end(), part.waiting.begin(), part.waiting.end());
      part = {};
      std::ranges::sort(entries, {}, [](const InnEntry& entry) { return std::pair(entry.hash, ~entry.arrival); });
      entries.erase(std::ranges::unique(entries, {}, &InnEntry::hash).begin(), entries.end());
      if (!entries.empty()) take(entries);
    }
  }

 private:
  static constexpr size_t kPartBits = 6;
  static constexpr size_t kMostWaiting = 2048;

  struct Part {
    std::vector<InnEntry> waiting;
    std::unique_ptr<File> file;
    size_t written = 0;
  };

  Scratch scratch_;
  std::array<Part, size_t{1} << kPartBits> parts_;
};

}  // namespace

InnHistoryText::Counts InnHistoryText::read(bool dryRun, const OnToken& onToken, ImportProgress& progress) {
  Counts counts;
  InnEntrySorter sorter(store_.scratch());
  const auto take = [&](std::string_view text) {
    const std::optional<InnLine> line = parseInnLine(text);
    if (!line) return false;
    ++counts.entries;
    if (!dryRun) sorter.add(line->entry);
    if (!line->token.empty()) onToken(line->token, line->entry);
    return true;
  };
  progress.files = lines_.size();
  for (uint64_t number = 1; const auto text = lines_.next(); ++number) {
    if (!take(*text) && !trim(*text).empty() && ++counts.badLines <= kMostBadLinesNamed)
      counts.firstBadLines.push_back(number);
    progress.filesRead.store(lines_.offset(), std::memory_order_relaxed);
    if (progress.stop) throw TryLater("the migration was stopped");
  }
  take(lines_.rest());
  if (dryRun) return counts;
  store_.replaceInnHistory([&sorter](const InnHistory::Take& write) { sorter.drain(write); });
  stored_ = store_.readAhead([](const ReadView& view) { return view.innHistory(); });
  return counts;
}

std::optional<int64_t> InnHistoryText::arrivalOf(std::string_view messageId) {
  const uint64_t hash = innHashOf(messageId);
  if (const auto entry = stored_ ? stored_->find(hash) : std::nullopt) return entry->arrival;
  while (const auto text = lines_.next()) {
    if (const auto line = parseInnLine(*text)) later_[line->entry.hash] = line->entry.arrival;
  }
  const auto found = later_.find(hash);
  return found == later_.end() ? std::nullopt : std::optional<int64_t>(found->second);
}

}  // namespace tidings
