#include "intake/filer.h"

#include <algorithm>
#include <charconv>

#include "article/date.h"
#include "intake/seen_by_inn.h"

namespace tidings {
namespace {

bool isGroupControl(std::string_view control) {
  const std::string_view verb = takeWord(control);
  return std::ranges::any_of(std::array{"newgroup", "rmgroup", "checkgroups"},
                             [verb](const char* known) { return equalsIgnoringCase(verb, known); });
}

}  // namespace

Filer::Filer(Store& store, const Settings& settings, const LiveSettings& live, const Policy& policy,
             const Origin& origin, Canceller canceller, FilterHits& filterHits)
    : store_(store),
      clockGuard_(settings.clockGuard()),
      live_(live),
      policy_(policy),
      origin_(origin),
      pathPrefix_(origin.import ? "" : live.site + "!" + (live.pathAlias.empty() ? "" : live.pathAlias + "!")),
      importing_(origin.import),
      mode_(origin.import.value_or(ImportMode{})),
      rehearsal_(origin.rehearsal),
      placement_(settings, policy, origin, live.unknownGroups),
      canceller_(canceller),
      filterHits_(filterHits) {}

Filer::Need Filer::take(Transaction& transaction, Candidate& candidate, const ClockReading& clock, const Room& room) {
  if (candidate.verdict != Verdict::accepted) return Need::nothing;
  const int64_t nowMs = clock.laterMs();
  if (!isNew(transaction, candidate, nowMs)) return Need::nothing;
  if ((clock.leapt() || clock.unset) && mustWaitForClock(transaction, candidate, clock)) return Need::clock;
  if (!isTimely(transaction, candidate, clock.nowMs / 1000)) return Need::nothing;

  const bool dryRun = rehearsal_ != nullptr;
  if (!dryRun && !transaction.fits(candidate.logBytes(), room)) return Need::room;
  if (!dryRun && !transaction.fitsLocally(candidate.logBytes(), room)) return Need::localRoom;
  targetToRead_ = importing_ || dryRun ? 0 : canceller_.mustRead(transaction, candidate);
  if (targetToRead_ != 0) return Need::target;
  if (live_.script && !importing_ && !candidate.scriptAnswer.given) return Need::script;

  if (!candidate.passedFilters) extras_ = {};
  if (!placeAndFilter(transaction, candidate, nowMs)) return Need::nothing;
  number(transaction, candidate);
  const Rewrite rewrite{candidate.bytes, candidate.headers.edits(), xref_, pathPrefix_};
  storedBytes_ = rewrite.size();
  if (dryRun) {
    rehearsal_->file(candidate.hash, links_);
    return Need::nothing;
  }
  if (!store_.mayGive(links_)) {
    raiseMarksToLinks(transaction);
    candidate.passedFilters = true;
    return Need::numbers;
  }
  if (!importing_) {
    canceller_.decide(transaction, candidate, nowMs, extras_);
    route(transaction, candidate, storedBytes_);
  }
  append(transaction, candidate, rewrite);
  return Need::nothing;
}

// Also settles its time of arrival, and forgets an entry that it replaces.
// An import may bring the article of an ID that came with another site's history.
bool Filer::isNew(Transaction& transaction, Candidate& candidate, int64_t nowMs) {
  const Found earlier = transaction.find(candidate.hash);
  int64_t rememberedMs = rehearsal_ == nullptr ? 0 : rehearsal_->remembered(candidate.hash) * 1000;
  if (earlier && importing_ && earlier->state == State::expired && earlier->recordBytes == 0)
    rememberedMs = int64_t{earlier->arrival} * 1000;
  if ((earlier && rememberedMs == 0 && earlier->state != State::lost) ||
      (rehearsal_ != nullptr && rehearsal_->hasFiled(candidate.hash))) {
    return candidate.reject(Verdict::duplicate, {});
  }
  if (!earlier && !importing_ && seenByInn(transaction, policy_, clockGuard_, candidate.id()))
    return candidate.reject(Verdict::duplicate, std::string(kSeenByInn));
  if (rememberedMs != 0) candidate.oldArrivalMs = rememberedMs;  // the entry goes, and the article may have to wait
  arrivalMs_ = mode_.keepArrival ? std::min(candidate.oldArrivalMs, nowMs) : nowMs;
  if (earlier && rehearsal_ == nullptr) transaction.mark(std::array{Mark{earlier.sequence(), State::forgotten, 0}});
  return true;
}

bool Filer::mustWaitForClock(const ReadView& view, const Candidate& candidate, const ClockReading& clock) {
  if (!candidate.date) return false;
  // Anything but a neighbour's article may have been dated by this very clock.
  if (!origin_.peer.empty() && rehearsal_ == nullptr) clockGuard_.witness(clock, *candidate.date * 1000);
  return clock.neverSet || dependsOnClock(view, *candidate.date, clock);
}

bool Filer::dependsOnClock(const ReadView& view, int64_t date, const ClockReading& clock) const {
  if (date > (clock.nowMs / 1000) + kSecondsPerDay) return clock.mayBeBehind();
  const int64_t remembered = policy_.explist(view)->remember / 1000;
  return !importing_ && (clock.nowMs / 1000) - date > remembered && (clock.earlierMs() / 1000) - date <= remembered;
}

bool Filer::isTimely(const ReadView& view, Candidate& candidate, int64_t now) const {
  const auto shown = [&headers = candidate.headers] {
    const bool injected = headers.has(Field::injectionDate);
    return (injected ? "its Injection-Date " : "its Date ") +
           quoted(headers[injected ? Field::injectionDate : Field::date]);
  };
  if (!candidate.date) return candidate.reject(Verdict::badDate, shown() + " is unreadable");
  if (*candidate.date > now + kSecondsPerDay) {
    return candidate.reject(Verdict::badDate, shown() + " is more than 24 hours ahead");
  }
  if (importing_) return true;
  if (now - *candidate.date > policy_.explist(view)->remember / 1000) {
    return candidate.reject(Verdict::tooOld, shown() + " is older than the /expired/ time of explist");
  }
  // A forgotten date that is yet to come was left by a wrong clock.
  if (const int64_t forgotten = view.totals().forgottenDate;
      forgotten != 0 && forgotten <= now && *candidate.date <= forgotten) {
    return candidate.reject(Verdict::tooOld, shown() + " is no later than that of an article whose ID is forgotten");
  }
  return true;
}

bool Filer::placeAndFilter(Transaction& transaction, Candidate& candidate, int64_t nowMs) {
  placement_.listGroups(transaction, candidate);
  if (!candidate.oldLinks.empty()) return placement_.findOldHomes(transaction, candidate);
  if (!placement_.isApproved(candidate) || !placement_.isWanted(transaction, candidate)) return false;
  // What is filtered makes no group.
  if (!placement_.toCreate().empty())
    return passesFilters(candidate, nowMs) && placement_.findHomes(transaction, candidate);
  return placement_.findHomes(transaction, candidate) && passesFilters(candidate, nowMs);
}

bool Filer::passesFilters(Candidate& candidate, int64_t nowMs) {
  if (candidate.passedFilters) return true;
  for (uint64_t rules = candidate.suspicion.rules; rules != 0; rules &= rules - 1) {
    Filter& filter = live_.filters->all[static_cast<size_t>(std::countr_zero(rules))];
    if (!filter.confirms(candidate.suspicion, nowMs, rehearsal_ != nullptr)) continue;
    if (rehearsal_ == nullptr) filterHits_.count(filter.rule.name);
    const std::string complaint = filter.complaint(candidate.bytes, candidate.headers);
    if (filter.rule.refuses)
      return candidate.reject(Verdict::filtered, "by the filter " + quoted(filter.rule.name) + ": " + complaint);
    extras_.note.append(extras_.note.empty() ? "" : "; ");
    extras_.note += "the filter " + quoted(filter.rule.name) + " would refuse it: " + complaint;
  }
  const ScriptAnswer& answer = candidate.scriptAnswer;
  if (answer.refuses) return candidate.reject(Verdict::filtered, "by the filter script: " + answer.text);
  if (!answer.text.empty()) extras_.note.append(extras_.note.empty() ? "" : "; ").append(answer.text);
  return true;
}

bool Filer::isFree(const ReadView& view, uint32_t group, uint64_t number) const {
  const Group& marks = placement_.groupsIn(view)[group];
  if (number <= marks.highestGone) return false;
  return rehearsal_ == nullptr ? !marks.articles.find(number) : !rehearsal_->isTaken(view, group, number);
}

void Filer::number(const ReadView& view, const Candidate& candidate) {
  const Groups& groups = placement_.groupsIn(view);
  links_.clear();
  renumbered_ = false;
  xref_.assign("Xref: ").append(live_.site);
  for (const uint32_t id : placement_.sortedHomes(groups)) {
    const Group& group = groups[id];
    const auto old = candidate.oldLinks.empty()
                         ? candidate.oldLinks.end()
                         : std::ranges::find(candidate.oldLinks, groups.name(id), &NamedLink::group);
    const bool kept = old != candidate.oldLinks.end() && isFree(view, id, old->number);
    renumbered_ |= !kept;
    links_.push_back(Link::to(id, kept ? old->number : group.high + 1));
    std::array<char, 20> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), links_.back().number()).ptr;
    xref_.push_back(' ');
    xref_.append(groups.name(id)).push_back(':');
    xref_.append(digits.data(), static_cast<size_t>(end - digits.data()));
  }
  xref_.push_back('\n');
}

// Numbers are reserved above the high marks, and an import may keep one that is far beyond them.
void Filer::raiseMarksToLinks(Transaction& transaction) const {
  const Groups& groups = transaction.groups();
  Definitions raised{groups.revision, {}};
  for (const Link& link : links_) {
    const Group& group = groups[link.group()];
    if (link.number() > group.high + 1)
      raised.changes.push_back(
          {link.group(), std::string(groups.name(link.group())), group.flag, link.number() - 1, group.created});
  }
  if (!raised.changes.empty()) transaction.defineGroups(raised);
}

// The router has had its groups from Placement::listGroups().
void Filer::route(const ReadView& view, const Candidate& candidate, size_t storedBytes) {
  const Routing routing = placement_.routingOf(view, candidate, storedBytes);
  Router& router = policy_.router(view);
  sites_ = router.sites(routing);
  if (router.usesStates()) extras_.groupStates = routing.states;
}

void Filer::append(Transaction& transaction, const Candidate& candidate, const Rewrite& rewrite) {
  ArticleRecord record;
  ArticleHead& head = record.head;
  head.sequence = transaction.totals().nextSequence;
  head.id = candidate.hash;
  head.arrivalMs = arrivalMs_;
  head.date = candidate.date.value_or(0);
  head.expires = candidate.expires;
  head.run = origin_.run;
  head.sysRevision = transaction.sysRevision();
  head.activeRevision = transaction.activeRevision();
  head.flags = (candidate.salvaged ? ArticleHead::kSalvaged : 0) |
               (placement_.moderated() ? ArticleHead::kModerated : 0) |
               (candidate.headers.has(Field::control) ? ArticleHead::kControl : 0) |
               (placement_.junked() ? ArticleHead::kJunked : 0) | (importing_ ? ArticleHead::kImported : 0);
  if (candidate.headers.has(Field::control) && !importing_ && !candidate.salvaged &&
      isGroupControl(candidate.headers[Field::control])) {
    head.flags |= ArticleHead::kGroupControl;
  }
  if (!importing_ && !live_.pathAlias.empty()) head.flags |= ArticleHead::kAliased;
  if (mode_.fromInn) head.flags |= ArticleHead::kFromInn | (renumbered_ ? ArticleHead::kRenumbered : 0);
  extras_.encode(extraBytes_);
  record.extras = extraBytes_;
  record.sites = sites_;
  record.links = links_;
  record.source = origin_.source;
  record.peer = origin_.peer;
  transaction.file(record, rewrite);
}

}  // namespace tidings
