#include "transfer/import_sink.h"

#include "transfer/legacy_formats.h"

namespace tidings {
namespace {

constexpr size_t kTurnBytes = size_t{1} << 20;
constexpr std::string_view kMended = "mended";

Origin importing(const ImportRequest& request) {
  Origin origin = request.origin;
  origin.import = request.mode;
  return origin;
}

}  // namespace

ImportSink::ImportSink(Relay& relay, const ImportRequest& request, ImportProgress& progress, ImportReport& report,
                       Stopwatch& watch)
    : relay_(relay),
      request_(request),
      progress_(progress),
      report_(report),
      origin_(importing(request)),
      turns_(relay, origin_, watch, std::bind_front(&ImportSink::account, this)),
      explist_(relay.store.view([&relay](Store::Access& /*lock*/) { return relay.explist; })),
      index_(*explist_) {}

Candidate& ImportSink::next() {
  if (turns_.full() || ownBytes_ > kTurnBytes) flush();
  Candidate& candidate = turns_.next();
  candidate.file = whence.shown;
  candidate.oldLinks.clear();
  return candidate;
}

void ImportSink::flush() {
  if (progress_.stop || relay_.closing) throw TryLater("the import was stopped; run it again to go on");
  turns_.flush();
  ownBytes_ = 0;
}

bool ImportSink::take(std::string text) {
  if (!tidyArticle(text)) return false;
  if (text.size() > relay_.options.limits.articleBytes) {
    oversize(findMessageId(text), text.size());
    return true;
  }
  Candidate& candidate = next();
  candidate.ownBytes.swap(text);
  ownBytes_ += candidate.ownBytes.size();
  read(candidate, candidate.ownBytes, false);
  return true;
}

void ImportSink::article(std::string_view bytes, bool salvaged) { read(next(), bytes, salvaged); }

void ImportSink::read(Candidate& candidate, std::string_view bytes, bool salvaged) {
  report_.bytes += bytes.size();
  candidate.read(relay_, bytes, salvaged);
  if (candidate.verdict == Verdict::malformed || (candidate.verdict == Verdict::accepted && !candidate.date)) {
    std::string text(bytes);
    if (tidyArticle(text) && supplyHeaders(text)) {
      candidate.ownBytes.swap(text);
      candidate.read(relay_, candidate.ownBytes, salvaged);
      if (candidate.verdict == Verdict::accepted) candidate.detail = kMended;
    }
  }
  if (candidate.verdict != Verdict::accepted) return;
  if (request_.mode.keepNumbers) candidate.oldLinks = oldLinksOf(candidate.headers, whence.names);
  candidate.oldArrivalMs = whence.modifiedMs != 0 ? whence.modifiedMs : candidate.date.value_or(0) * 1000;
}

void ImportSink::oversize(std::string_view id, uint64_t /*size*/) {
  next().refuse(
      relay_, id, Verdict::tooBig,
      "it passes the limit of " + std::to_string(relay_.options.limits.articleBytes) + " bytes (max-article-bytes)");
}

void ImportSink::damage(Damage damage) {
  next().refuse(relay_, damage.id, Verdict::damaged, "at byte " + std::to_string(damage.offset) + ": " + damage.cause);
}

void ImportSink::account(const Catalog& catalog, const Candidate& candidate, const Filer& filer) {
  ++report_.counts[static_cast<size_t>(candidate.verdict)];
  progress_.offered.fetch_add(1, std::memory_order_relaxed);
  if (candidate.verdict == Verdict::duplicate) return;
  if (candidate.verdict != Verdict::accepted) {
    report_.skip(candidate.file, candidate.id(), std::string(nameOf(candidate.verdict)) + ": " + candidate.detail);
    return;
  }
  const auto isNewNumber = [&](const Link& link) {
    return std::ranges::none_of(candidate.oldLinks, [&](const TreeLink& old) {
      return old.number == link.number() && old.group == catalog.groups.name(link.group());
    });
  };
  report_.mended += candidate.detail == kMended ? 1 : 0;
  if (request_.mode.keepNumbers && (candidate.oldLinks.empty() || std::ranges::any_of(filer.links(), isNewNumber)))
    ++report_.renumbered;
  if (!explist_->lines.empty() && isDoomed(catalog, candidate, filer)) ++report_.doomed;
}

bool ImportSink::isDoomed(const Catalog& catalog, const Candidate& candidate, const Filer& filer) {
  const auto due = [&](std::string_view group, bool moderated) {
    const uint32_t number = groups_.add(group);
    if (number == terms_.size()) terms_.push_back({index_.lineFor(group, moderated), false});
    return terms_[number].due(request_.nextExpireMs - filer.arrivalMs(), candidate.expires * 1000,
                              request_.nextExpireMs);
  };
  return std::ranges::all_of(filer.links(),
                             [&](const Link& link) {
                               return due(catalog.groups.name(link.group()), catalog.groups[link.group()].flag == "m");
                             }) &&
         std::ranges::all_of(filer.unmade(), [&](std::string_view group) { return due(group, false); });
}

void ImportSink::remember(Window& history) {
  std::vector<Remembered> ids;
  for (uint64_t number = 1; const auto line = nextLine(history); ++number) {
    if (const auto parsed = parseHistoryLine(*line)) {
      ids.push_back({0, relay_.hashOf(parsed->id), std::min(parsed->arrival, relay_.options.clock() / 1000)});
    } else if (!trim(*line).empty()) {
      report_.skip(whence.shown, "",
                   "line " + std::to_string(number) + " is not a Message-ID, a tab and a date: " + quoted(*line));
    }
    if (ids.size() == 4096) rememberAll(ids);
  }
  rememberAll(ids);
}

void ImportSink::rememberAll(std::vector<Remembered>& ids) {
  flush();
  relay_.store.awaitRoom();
  if (const Room room = relay_.store.room(); room.full && !request_.mode.dryRun) throw TryLater(room.whyFull());
  std::ranges::stable_sort(ids, {}, [](const Remembered& one) { return std::pair(one.id.high, one.id.low); });
  ids.erase(std::ranges::unique(ids, {}, &Remembered::id).begin(), ids.end());
  Store::Access catalog(relay_.store);
  std::erase_if(ids, [&catalog](const Remembered& one) { return static_cast<bool>(catalog->history.find(one.id)); });
  for (size_t i = 0; i < ids.size(); ++i) ids[i].sequence = catalog->totals.nextSequence + i;
  if (!request_.mode.dryRun) catalog.remember(ids);
  report_.remembered += ids.size();
  ids.clear();
}

}  // namespace tidings
