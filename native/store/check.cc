#include "store/check.h"

#include "article/headers.h"
#include "catalog/checkpoint.h"
#include "log/log_end.h"
#include "log/segment_scan.h"
#include "store/recovery.h"
#include "store/replay.h"
#include "system/stopping.h"

namespace tidings {
namespace {

constexpr size_t kMostFlawsOfIndexes = 100;
constexpr uint32_t kMostSearchedForId = uint32_t{1} << 20;

std::string logName(uint32_t number) { return "log/" + numberedName(number) + ".log"; }

class Checker {
 public:
  Checker(FileSystem& disk, const std::string& folder, const Hash128& key, bool snapshot, CheckReport& report)
      : disk_(disk),
        folder_(folder),
        segments_(disk, folder + "/log", key),
        numbers_(segments_.list()),
        snapshot_(snapshot),
        report_(report) {}

  void run() {
    segments_.measure();
    requireZstdFor(segments_, folder_);
    const std::string ofInn(InnHistory::kFileName);
    if (disk_.exists(folder_ + "/" + ofInn) && !InnHistory::open(disk_, folder_ + "/" + ofInn))
      flaw(ofInn, "it is damaged");
    const bool indexed = loadCatalog();
    for (const uint32_t number : numbers_) checkSegment(number);
    if (!indexed) return;
    std::ranges::sort(confirmed_);
    catalog_.history.forEach(0, UINT64_MAX, [this](const Found& found) {
      if (found->state != State::forgotten) checkEntry(found);
      return true;
    });
    reportUnsound();
    checkFeeds();
    report_.nextSequence = catalog_.totals.nextSequence;
    report_.sysRevision = catalog_.feeds.revision;
    report_.activeRevision = catalog_.groups.revision;
  }

 private:
  void flaw(std::string file, std::string cause) { report_.flaws.push_back({std::move(file), std::move(cause), {}}); }

  [[nodiscard]] uint32_t syncedIn(SegmentScan& scan, uint32_t number) const {
    if (number != numbers_.back() || scan.reader().compressed()) return scan.size();
    const uint32_t known = number == checkpoint_.segment ? checkpoint_.offset : kFirstRecordOffset;
    if (snapshot_) return known;
    return std::max(scan.syncedLength(known), number == end_.position.segment ? end_.position.offset : 0);
  }

  // Returns false if there is too little of it to check the log against.
  bool loadCatalog() {
    const auto loaded = Checkpoint::load(disk_, folder_, catalog_);
    if (!loaded || loaded->oneCopyDamaged)
      flaw("checkpoint", loaded ? "one of its two copies is damaged" : "both of its copies are damaged");
    if (!loaded) return false;
    checkpoint_ = loaded->position;
    for (const auto& page : loaded->damagedPages)
      flaw(page.path.substr(folder_.size() + 1), "this page of history is damaged or missing");
    if (!loaded->damagedPages.empty()) return false;
    catalog_.buildIndexes();
    if (snapshot_) return true;
    bool whole = true;
    for (const Replayed::Loss& loss : replayLog(segments_, checkpoint_, end_, catalog_).losses) {
      if (loss.kind != Replayed::Loss::Kind::rot) flaw(logName(loss.segment), "it " + loss.cause);
      whole = whole && loss.kind != Replayed::Loss::Kind::missing;
    }
    return whole;
  }

  void checkSegment(uint32_t number) {
    throwIfStopping();
    const bool growing = snapshot_ && number == checkpoint_.segment && checkpoint_ != Position{};
    SegmentScan scan(segments_, number, growing ? checkpoint_.offset : UINT32_MAX);
    const uint32_t synced = syncedIn(scan, number);
    const auto compressed = scan.reader().compressed();
    const auto damage = [&](std::string cause, std::string_view id, uint32_t from, uint32_t to) {
      if (compressed) std::tie(from, to) = compressed->storedRange(from, to);
      report_.flaws.push_back({logName(number), std::move(cause), std::string(id), number, from, to});
    };
    if (compressed) {
      for (std::string& cause : compressed->flaws())
        report_.flaws.push_back({logName(number), std::move(cause), {}, number});
    }
    if (!scan.soundHead() && synced > kFirstRecordOffset)
      damage("its head is damaged", {}, 0, std::min(kFirstRecordOffset, scan.size()));
    const auto rot = [&](uint32_t from, uint32_t to) {
      const std::string copy = scan.copy(from, std::min(to, from + kMostSearchedForId));
      const std::string_view bytes = copy;
      damage("it is damaged from byte " + std::to_string(from) + " to " + std::to_string(to) +
                 (compressed ? ", as it was before compression" : ""),
             findMessageId(bytes.substr(std::min(bytes.find("Xref: "), bytes.size()))), from, to);
    };
    ++report_.segments;
    report_.bytes +=
        scan.walk(kFirstRecordOffset, synced, [this](const Record& record, Position at) { confirm(record, at); }, rot);
  }

  void confirm(const Record& record, Position position) {
    ++report_.records;
    if (record.erased || !record.holdsArticle()) return;
    const ArticleRecord article = ArticleRecord::decode(record.payload);
    const Found found = catalog_.history.at(article.head.sequence);
    const auto samePlace = [](const Link& a, const Link& b) {
      return a.group() == b.group() && a.number() == b.number();
    };
    if (found && found->position == position && found->id == article.head.id && found->size == article.head.size &&
        std::ranges::equal(found.links(), article.links, samePlace)) {
      confirmed_.push_back(article.head.sequence);
    }
  }

  void checkEntry(const Found& found) {
    ++report_.entries;
    const auto misfit = [&](const std::string& cause) {
      if (++misfits_ <= kMostFlawsOfIndexes) flaw("history", "entry " + std::to_string(found.sequence()) + " " + cause);
    };
    if (catalog_.history.find(found->id).entry != found.entry) misfit("has the same Message-ID as another");
    if (!found->stored()) return;
    ++report_.articles;
    if (!std::ranges::binary_search(confirmed_, found.sequence())) report_.unsound.push_back(found.sequence());
    for (const Link& link : found.links()) {
      const Group& group = catalog_.groups[link.group()];
      if (link.gone() || (link.number() <= group.high && group.articles.find(link.number()) == found.sequence()))
        continue;
      misfit("is not where " + std::string(catalog_.groups.name(link.group())) + " has number " +
             std::to_string(link.number()));
    }
  }

  void reportUnsound() {
    std::map<uint32_t, std::pair<uint64_t, std::string>> bySegment;
    for (const uint64_t sequence : report_.unsound) {
      const Found found = catalog_.history.at(sequence);
      auto& [count, names] = bySegment[found->position.segment];
      const Link& link = found.links().front();
      if (++count <= 10)
        names.append(" ").append(catalog_.groups.name(link.group())).append(":").append(std::to_string(link.number()));
    }
    for (const auto& [segment, lost] : bySegment) {
      flaw(logName(segment), "articles with no sound record: " + std::to_string(lost.first) + " (" +
                                 lost.second.substr(1) + (lost.first > 10 ? " ...)" : ")"));
    }
  }

  void checkFeeds() {
    const std::vector<FeedCounts> counts = catalog_.talliedFeeds().recount();
    for (uint32_t site = 0; site < counts.size(); ++site) {
      const Feed& feed = catalog_.feeds.all()[site];
      if (feed.counts.queued == counts[site].queued && feed.counts.queuedBytes == counts[site].queuedBytes) continue;
      flaw("checkpoint", "it counts " + std::to_string(feed.counts.queued) + " articles for " + feed.name +
                             ", and history has " + std::to_string(counts[site].queued));
    }
  }

  FileSystem& disk_;
  const std::string& folder_;
  Segments segments_;
  const std::vector<uint32_t> numbers_;
  const bool snapshot_;
  CheckReport& report_;
  Catalog catalog_{segments_};
  Position checkpoint_;
  const LogEnd end_ = LogEndFile::read(disk_, folder_);
  std::vector<uint64_t> confirmed_;
  size_t misfits_ = 0;
};

}  // namespace

std::optional<Hash128> keyInLog(FileSystem& disk, const std::string& folder) {
  const Segments segments(disk, folder + "/log", {});
  for (const uint32_t number : segments.list()) {
    std::string start(CompressedHead::kSealedBytes, '\0');
    start.resize(segments.openAlone(number)->source().read(0, start));
    for (const uint32_t version : {kFormatVersion, kCompressedVersion}) {
      if (const auto head = unsealVersion(kSegmentMagic, start, version))
        return ByteReader(*head).take<SegmentHead>().key;
    }
  }
  return std::nullopt;
}

bool isSegmentSound(FileSystem& disk, const std::string& folder, uint32_t number) {
  const std::optional<Identity> identity = readIdentity(disk, folder);
  if (!identity) throw BadData(folder + "/identity is damaged");
  SegmentScan scan(Segments(disk, folder + "/log", identity->key), number);
  const auto ignore = [](auto... /*unused*/) {};
  return scan.soundHead() && scan.walk(kFirstRecordOffset, 0, ignore, ignore) == scan.size();
}

CheckReport checkStore(FileSystem& disk, const std::string& folder, bool snapshot) {
  CheckReport report;
  const std::optional<Identity> identity = readIdentity(disk, folder);
  if (!identity) report.flaws.push_back({"identity", "it is damaged or missing", {}});
  const std::optional<Hash128> key = identity ? identity->key : keyInLog(disk, folder);
  if (key) report.storeId = Identity{*key, 0}.publicId();
  if (key) Checker(disk, folder, *key, snapshot, report).run();
  return report;
}

}  // namespace tidings
