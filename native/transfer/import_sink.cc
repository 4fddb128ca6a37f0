#include "transfer/import_sink.h"

#include "transfer/legacy_formats.h"

namespace tidings {
namespace {

constexpr size_t kMostOwnBytes = size_t{1} << 20;
constexpr size_t kSingleFilesListed = 1000;

Origin importing(const ImportRequest& request) {
  Origin origin = request.origin;
  origin.import = request.mode;
  return origin;
}

}  // namespace

ImportSink::ImportSink(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                       const ImportRequest& request, ImportProgress& progress, ImportReport& report, Stopwatch& watch)
    : store_(store),
      settings_(settings),
      request_(request),
      progress_(progress),
      report_(report),
      origin_(importing(request)),
      batcher_(intake, origin_, watch, std::bind_front(&ImportSink::count, this)),
      sorter_(store.scratch()),
      trial_(store.identity().key, settings.limits),
      explist_(store.read([&](const ReadView& view) {
        return origin_.rehearsal == nullptr ? policy.explist(view) : origin_.rehearsal->explist();
      })),
      index_(*explist_) {}

void ImportSink::beginFile(const SourceFile& file, bool many) {
  from = file;
  const bool listed = report_.byFile.size() <= (many ? ImportReport::kMostListed : kSingleFilesListed);
  row_ = listed ? std::nullopt : std::optional<uint32_t>(0);
}

uint32_t ImportSink::row() {
  if (!row_) {
    row_ = static_cast<uint32_t>(report_.byFile.size());
    report_.byFile.push_back({from.shown, {}});
  }
  return *row_;
}

ImportSink::Finding ImportSink::newFinding(uint64_t line) {
  checkStop();
  const Finding finding{.line = line, .fileTimeMs = from.modifiedMs, .row = row()};
  ++report_.byFile[finding.row].counts.found;
  progress_.found.store(++report_.total.found, std::memory_order_relaxed);
  return finding;
}

Candidate& ImportSink::next(const Finding& finding, std::string_view file) {
  if (batcher_.full() || ownBytes_ > kMostOwnBytes) flush();
  if (handedOn_ == waiting_.size()) waiting_.emplace_back();
  waiting_[handedOn_].finding = finding;
  waiting_[handedOn_++].file = file;
  Candidate& candidate = batcher_.next();
  candidate.oldLinks.clear();
  return candidate;
}

void ImportSink::checkStop() const {
  if (progress_.stop) throw TryLater("the import was stopped; run it again to go on");
}

void ImportSink::flush() {
  checkStop();
  handedOn_ = counted_ = ownBytes_ = 0;
  batcher_.flush();
}

bool ImportSink::take(std::string text) {
  FoundArticle article{std::move(text), "", 0, true, false};
  return takeText(article);
}

void ImportSink::found(FoundArticle article) {
  if (takeText(article)) return;
  damaged({article.line, "", "the text here is no article, since it has too few of the headers"}, false);
}

bool ImportSink::takeText(FoundArticle& article) {
  std::string& text = article.text;
  if (!tidyArticle(text)) return false;
  if (text.size() > settings_.limits.articleBytes) {
    refuseForSize(findMessageId(text), article.line);
    return true;
  }
  Finding finding = newFinding(article.line);
  finding.alone = article.alone ? 1 : 0;
  finding.unquoted = article.unquoted ? 1 : 0;
  submit(text, &text, finding, article.fromLine);
  return true;
}

void ImportSink::article(std::string_view bytes, bool salvaged) {
  Finding finding = newFinding(0);
  finding.salvaged = salvaged ? 1 : 0;
  submit(bytes, nullptr, finding, {});
}

void ImportSink::submit(std::string_view bytes, std::string* own, Finding finding, std::string_view fromLine) {
  report_.bytes += bytes.size();
  if (request_.sortByDate) {
    read(trial_, bytes, finding, fromLine);
    if (trial_.verdict == Verdict::accepted && trial_.date) {
      finding.fileNameSize = static_cast<uint32_t>(from.shown.size());
      sorter_.add(*trial_.date, {bytesOf(finding), from.shown, trial_.bytes});
      return;
    }
  }
  Candidate& candidate = next(finding, from.shown);
  if (own != nullptr) {
    candidate.ownBytes = std::move(*own);
    bytes = candidate.ownBytes;
    ownBytes_ += bytes.size();
  }
  read(candidate, bytes, waiting_[handedOn_ - 1].finding, fromLine);
  placeAsBefore(candidate, finding);
}

void ImportSink::fileSorted() {
  sorter_.drain([this](std::string_view record) {
    const auto finding = load<Finding>(record.data());
    record.remove_prefix(sizeof finding);
    Candidate& candidate = next(finding, record.substr(0, finding.fileNameSize));
    candidate.ownBytes = std::string(record.substr(finding.fileNameSize));
    ownBytes_ += candidate.ownBytes.size();
    candidate.read(candidate.ownBytes, finding.salvaged != 0);
    placeAsBefore(candidate, finding);
  });
  flush();
}

void ImportSink::read(Candidate& candidate, std::string_view bytes, Finding& finding, std::string_view fromLine) const {
  candidate.read(bytes, finding.salvaged != 0);
  if (candidate.verdict != Verdict::malformed && (candidate.verdict != Verdict::accepted || candidate.date)) return;
  std::string text(bytes);
  if (!tidyArticle(text)) return;
  finding.mends = static_cast<uint32_t>(mendHeaders(text, {request_.groups, fromLine}).to_ulong());
  if (finding.mends != 0) {
    candidate.ownBytes.swap(text);
    candidate.read(candidate.ownBytes, finding.salvaged != 0);
  }
  if (candidate.verdict == Verdict::malformed && candidate.headers.groups().empty() && !request_.mode.fromInn)
    candidate.detail += "; give a group for such articles (--group)";
}

void ImportSink::placeAsBefore(Candidate& candidate, const Finding& finding) const {
  if (candidate.verdict != Verdict::accepted) return;
  const bool alone = finding.alone != 0;
  if (request_.mode.keepNumbers)
    candidate.oldLinks = oldLinksOf(candidate.headers, std::span(from.names).first(alone ? from.names.size() : 0));
  candidate.oldArrivalMs = alone && finding.fileTimeMs != 0 ? finding.fileTimeMs : candidate.date.value_or(0) * 1000;
  if (onRead) onRead(candidate);
}

void ImportSink::refuseForSize(std::string_view id, uint64_t line) {
  next(newFinding(line), from.shown)
      .refuse(id, Verdict::tooBig,
              "it passes the limit of " + std::to_string(settings_.limits.articleBytes) + " bytes (max-article-bytes)");
}

void ImportSink::oversize(std::string_view id, uint64_t /*size*/) { refuseForSize(id, 0); }
void ImportSink::tooBig(const Remark& place) { refuseForSize(place.id, place.line); }

void ImportSink::damage(Damage damage) {
  damaged({0, damage.id, "at byte " + std::to_string(damage.offset) + ": " + damage.cause}, damage.cut);
}

void ImportSink::damaged(const Remark& remark, bool cut) {
  Finding finding = newFinding(remark.line);
  finding.cut = cut ? 1 : 0;
  next(finding, from.shown).refuse(remark.id, Verdict::damaged, remark.words);
}

void ImportSink::unsure(const Remark& remark) {
  ++report_.byFile[row()].counts.unsure;
  ++report_.total.unsure;
  ImportReport::list(report_.doubts, {from.shown, remark.line, remark.id, remark.words});
}

void ImportSink::count(const ReadView& /*view*/, const Candidate& candidate, const Filed& filed) {
  const auto& [finding, file] = waiting_[counted_++];
  const bool accepted = candidate.verdict == Verdict::accepted;
  for (ArticleCounts* counts : {&report_.total, &report_.byFile[finding.row].counts}) {
    ++counts->verdicts[static_cast<size_t>(candidate.verdict)];
    counts->cut += finding.cut;
    counts->mended += accepted && finding.mends != 0 ? 1 : 0;
  }
  progress_.offered.fetch_add(1, std::memory_order_relaxed);
  if (candidate.verdict == Verdict::duplicate) return;
  if (!accepted) {
    ImportReport::list(report_.skipped, {file, finding.line, std::string(candidate.id()),
                                         std::string(nameOf(candidate.verdict)) + ": " + candidate.detail});
    return;
  }
  for (size_t i = 0; (finding.mends >> i) != 0; ++i) report_.mends[i] += (finding.mends >> i) & 1;
  const auto isNewNumber = [&](const Link& link) {
    return std::ranges::none_of(candidate.oldLinks, [&](const NamedLink& old) {
      return old.number == link.number() && old.group == filed.groups.name(link.group());
    });
  };
  const auto inJunk = [&filed](const Link& link) { return filed.groups.name(link.group()) == "junk"; };
  report_.junked += std::ranges::any_of(filed.links, inJunk) ? 1 : 0;
  report_.acceptedBytes += candidate.bytes.size();
  report_.unquoted += finding.unquoted;
  if (request_.mode.keepNumbers && (candidate.oldLinks.empty() || std::ranges::any_of(filed.links, isNewNumber)))
    ++report_.renumbered;
  if (!explist_->lines.empty() && isDoomed(candidate, filed)) ++report_.doomed;
}

bool ImportSink::isDoomed(const Candidate& candidate, const Filed& filed) {
  return std::ranges::all_of(filed.links, [&](const Link& link) {
    const std::string_view group = filed.groups.name(link.group());
    const uint32_t number = groups_.add(group);
    if (number == terms_.size())
      terms_.push_back({index_.lineFor(group, filed.groups[link.group()].flag == "m"), false});
    return terms_[number].due(request_.nextExpireMs - filed.arrivalMs, candidate.expires * 1000, request_.nextExpireMs);
  });
}

void ImportSink::remember(Window& history) {
  std::vector<Remembered> ids;
  const int64_t now = settings_.clockGuard().read().laterMs() / 1000;
  for (uint64_t number = 1; const auto line = nextLine(history); ++number) {
    if (const auto parsed = parseHistoryLine(*line)) {
      ++report_.historyLines;
      ids.push_back({0, store_.hashOf(parsed->id), std::min(parsed->arrival, now)});
    } else if (!trim(*line).empty()) {
      ImportReport::list(report_.skipped, {from.shown, 0, "",
                                           "line " + std::to_string(number) +
                                               " is not a Message-ID, a tab and a date: " + quoted(*line)});
    }
    if (ids.size() == 4096) rememberAll(ids);
  }
  rememberAll(ids);
}

void ImportSink::rememberAll(std::vector<Remembered>& ids) {
  flush();
  store_.awaitWriter();
  if (const Room room = store_.room(); room.full && origin_.rehearsal == nullptr) throw TryLater(room.whyFull());
  std::ranges::stable_sort(ids, {}, [](const Remembered& one) { return std::pair(one.id.high, one.id.low); });
  ids.erase(std::ranges::unique(ids, {}, &Remembered::id).begin(), ids.end());
  store_.writeAhead([&](Transaction& transaction) {
    std::erase_if(ids, [&](const Remembered& one) {
      return transaction.find(one.id) || (origin_.rehearsal != nullptr && !origin_.rehearsal->remember(one));
    });
    for (size_t i = 0; i < ids.size(); ++i) ids[i].sequence = transaction.totals().nextSequence + i;
    if (origin_.rehearsal == nullptr) transaction.remember(ids);
  });
  report_.remembered += ids.size();
  ids.clear();
}

}  // namespace tidings
