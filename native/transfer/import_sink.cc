#include "transfer/import_sink.h"

#include "transfer/legacy_formats.h"

namespace tidings {
namespace {

constexpr size_t kMostOwnBytes = size_t{1} << 20;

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
      explist_(store.read([&](const ReadView& view) {
        return origin_.rehearsal == nullptr ? policy.explist(view) : origin_.rehearsal->explist();
      })),
      index_(*explist_) {}

Candidate& ImportSink::next() {
  if (batcher_.full() || ownBytes_ > kMostOwnBytes) flush();
  Candidate& candidate = batcher_.next();
  candidate.file = from.shown;
  candidate.oldLinks.clear();
  candidate.mended = false;
  return candidate;
}

void ImportSink::flush() {
  if (progress_.stop) throw TryLater("the import was stopped; run it again to go on");
  batcher_.flush();
  ownBytes_ = 0;
}

bool ImportSink::take(std::string text) {
  if (!tidyArticle(text)) return false;
  if (text.size() > settings_.limits.articleBytes) {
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
  candidate.read(bytes, salvaged);
  if (candidate.verdict == Verdict::malformed || (candidate.verdict == Verdict::accepted && !candidate.date)) {
    std::string text(bytes);
    if (tidyArticle(text) && supplyHeaders(text)) {
      candidate.ownBytes.swap(text);
      candidate.read(candidate.ownBytes, salvaged);
      candidate.mended = true;
    }
  }
  if (candidate.verdict != Verdict::accepted) return;
  if (request_.mode.keepNumbers) candidate.oldLinks = oldLinksOf(candidate.headers, from.names);
  candidate.oldArrivalMs = from.modifiedMs != 0 ? from.modifiedMs : candidate.date.value_or(0) * 1000;
  if (onRead) onRead(candidate);
}

void ImportSink::oversize(std::string_view id, uint64_t /*size*/) {
  next().refuse(
      id, Verdict::tooBig,
      "it passes the limit of " + std::to_string(settings_.limits.articleBytes) + " bytes (max-article-bytes)");
}

void ImportSink::damage(Damage damage) {
  next().refuse(damage.id, Verdict::damaged, "at byte " + std::to_string(damage.offset) + ": " + damage.cause);
}

void ImportSink::count(const ReadView& /*view*/, const Candidate& candidate, const Filed& filed) {
  ++report_.counts[static_cast<size_t>(candidate.verdict)];
  progress_.offered.fetch_add(1, std::memory_order_relaxed);
  if (candidate.verdict == Verdict::duplicate) return;
  if (candidate.verdict != Verdict::accepted) {
    report_.skip(candidate.file, candidate.id(), std::string(nameOf(candidate.verdict)) + ": " + candidate.detail);
    return;
  }
  const auto isNewNumber = [&](const Link& link) {
    return std::ranges::none_of(candidate.oldLinks, [&](const NamedLink& old) {
      return old.number == link.number() && old.group == filed.groups.name(link.group());
    });
  };
  const auto inJunk = [&filed](const Link& link) { return filed.groups.name(link.group()) == "junk"; };
  report_.junked += std::ranges::any_of(filed.links, inJunk) ? 1 : 0;
  report_.acceptedBytes += candidate.bytes.size();
  report_.mended += candidate.mended ? 1 : 0;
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
      ids.push_back({0, store_.hashOf(parsed->id), std::min(parsed->arrival, now)});
    } else if (!trim(*line).empty()) {
      report_.skip(from.shown, "",
                   "line " + std::to_string(number) + " is not a Message-ID, a tab and a date: " + quoted(*line));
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
