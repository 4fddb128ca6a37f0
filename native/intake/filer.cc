#include "intake/filer.h"

#include <algorithm>
#include <charconv>

#include "article/date.h"
#include "policy/active.h"
#include "policy/explain.h"

namespace tidings {
namespace {

bool refuse(Candidate& candidate, Verdict verdict, std::string detail) {
  candidate.verdict = verdict;
  candidate.detail = std::move(detail);
  return false;
}

// control.VERB if that is active, else control.
std::optional<uint32_t> controlGroup(const Groups& groups, std::string_view control) {
  const auto own = groups.findActive("control." + lowered(takeWord(control)));
  return own ? own : groups.findActive("control");
}

bool isGroupControl(std::string_view control) {
  const std::string_view verb = takeWord(control);
  return std::ranges::any_of(std::array{"newgroup", "rmgroup", "checkgroups"},
                             [verb](const char* known) { return equalsIgnoringCase(verb, known); });
}

}  // namespace

Filer::Filer(Relay& relay, const Origin& origin)
    : relay_(relay),
      origin_(origin),
      conduct_(relay.conduct()),
      pathPrefix_(origin.import ? "" : conduct_.site + "!"),
      importing_(origin.import),
      mode_(origin.import.value_or(ImportMode{})),
      canceller_(relay, conduct_.cancels) {}

void Filer::inspect(Candidate& candidate) const {
  const bool filtered = conduct_.filters && !importing_ && candidate.verdict == Verdict::accepted;
  candidate.suspicion = filtered ? conduct_.filters->inspect(candidate.bytes, candidate.headers) : Suspicion{};
}

Filer::Need Filer::take(Store::Access& catalog, Candidate& candidate, int64_t nowMs, int64_t limit) {
  if (candidate.verdict != Verdict::accepted) return Need::nothing;
  if (!isNew(catalog, candidate, nowMs) || !isTimely(*catalog, candidate, nowMs / 1000)) return Need::nothing;
  if (!mode_.dryRun && static_cast<int64_t>(relay_.store.log().appended() + candidate.room()) > limit)
    return Need::room;
  awaited_ = importing_ ? 0 : canceller_.mustRead(*catalog, candidate);
  if (awaited_ != 0) return Need::target;
  extras_ = {};
  judge(catalog, candidate, nowMs);
  if (candidate.verdict != Verdict::accepted) return Need::nothing;
  number(catalog->groups, candidate);
  if (mode_.dryRun) {
    pretended_.insert(candidate.hash.low);
    return Need::nothing;
  }
  if (!importing_) canceller_.decide(*catalog, candidate, nowMs, extras_);
  const Headers& headers = candidate.headers;
  const Rewrite rewrite{candidate.bytes, headers.edits(), xref_, pathPrefix_};
  const Routing routing{headers[Field::path], headers[Field::distribution], origin_.peer, !listing_.moderated.empty(),
                        rewrite.size(),       headers.groups().size()};
  if (!importing_) sites_ = relay_.policy.router->sites(routing);
  append(catalog, candidate, rewrite);
  return Need::nothing;
}

void Filer::judge(Store::Access& catalog, Candidate& candidate, int64_t nowMs) {
  listGroups(catalog->groups, candidate);
  if (!candidate.oldLinks.empty()) {
    findOldHomes(catalog, candidate);
    if (listing_.homes.empty() && listing_.toCreate.empty())
      refuse(candidate, Verdict::unwanted, "active excludes its groups");
  } else if (isApproved(candidate) && isWanted(candidate)) {
    // What is filtered makes no group.
    const bool creates = !listing_.toCreate.empty();
    if (creates && !passesFilters(candidate, nowMs)) return;
    if (findHomes(catalog, candidate) && !creates) passesFilters(candidate, nowMs);
  }
}

bool Filer::passesFilters(Candidate& candidate, int64_t nowMs) {
  for (uint64_t rules = candidate.suspicion.rules; rules != 0; rules &= rules - 1) {
    Filter& filter = conduct_.filters->all[static_cast<size_t>(std::countr_zero(rules))];
    if (!filter.confirms(candidate.suspicion, nowMs)) continue;
    ++relay_.filterHits[filter.rule.name];
    const std::string complaint = filter.complaint(candidate.bytes, candidate.headers);
    if (filter.rule.refuses)
      return refuse(candidate, Verdict::filtered, "by the filter " + quoted(filter.rule.name) + ": " + complaint);
    extras_.note.append(extras_.note.empty() ? "" : "; ");
    extras_.note += "the filter " + quoted(filter.rule.name) + " would refuse it: " + complaint;
  }
  return true;
}

// An import may bring the article of an ID that came with another site's history.
bool Filer::isNew(Store::Access& catalog, Candidate& candidate, int64_t nowMs) {
  const Found earlier = catalog->history.find(candidate.hash);
  const bool awaited = earlier && importing_ && earlier->state == State::expired && earlier->recordBytes == 0;
  if ((earlier && !awaited && earlier->state != State::lost) ||
      (mode_.dryRun && pretended_.contains(candidate.hash.low))) {
    return refuse(candidate, Verdict::duplicate, {});
  }
  arrivalMs_ =
      mode_.keepArrival ? std::min(awaited ? int64_t{earlier->arrival} * 1000 : candidate.oldArrivalMs, nowMs) : nowMs;
  if (earlier && !mode_.dryRun) catalog.mark(std::array{Mark{earlier.sequence(), State::forgotten, 0}});
  return true;
}

// The old site has already judged the article, so only an excluded group is left out.
void Filer::findOldHomes(Store::Access& catalog, const Candidate& candidate) {
  listing_.homes.clear();
  listing_.toCreate.clear();
  for (const TreeLink& link : candidate.oldLinks) {
    const auto id = catalog->groups.findActive(link.group);
    if (!id) listing_.toCreate.push_back(link.group);
    if (id && catalog->groups[*id].flag != "x" && catalog->groups[*id].high < kHighestNumber)
      listing_.homes.push_back(*id);
  }
  createGroups(catalog);
}

bool Filer::isTimely(const Catalog& catalog, Candidate& candidate, int64_t now) const {
  const auto shown = [&headers = candidate.headers] {
    const bool injected = headers.has(Field::injectionDate);
    return (injected ? "its Injection-Date " : "its Date ") +
           quoted(headers[injected ? Field::injectionDate : Field::date]);
  };
  if (!candidate.date) return refuse(candidate, Verdict::badDate, shown() + " is unreadable");
  if (*candidate.date > now + kSecondsPerDay) {
    return refuse(candidate, Verdict::badDate, shown() + " is more than 24 hours ahead");
  }
  if (importing_) return true;
  if (now - *candidate.date > relay_.explist->remember / 1000) {
    return refuse(candidate, Verdict::tooOld, shown() + " is older than the /expired/ time of explist");
  }
  if (catalog.totals.forgottenDate != 0 && *candidate.date <= catalog.totals.forgottenDate) {
    return refuse(candidate, Verdict::tooOld, shown() + " is no later than that of an article whose ID is forgotten");
  }
  return true;
}

void Filer::listGroups(const Groups& groups, const Candidate& candidate) {
  listing_.homes.clear();
  listing_.toCreate.clear();
  listing_.moderated = {};
  listing_.junkable = listing_.junked = false;
  const UnknownGroups mode = conduct_.unknownGroups;
  const bool mayCreate = origin_.admin && !candidate.headers.has(Field::control) &&
                         (mode == UnknownGroups::create || (mode == UnknownGroups::automatic && groups.revision == 0));
  relay_.policy.router->begin();
  for (const std::string_view name : candidate.headers.groups()) listGroup(groups, name, mayCreate);
}

void Filer::listGroup(const Groups& groups, std::string_view name, bool mayCreate) {
  Router& router = *relay_.policy.router;
  const auto listed = groups.findActive(name);
  if (!listed) {
    if (!router.listUnknown(name)) return;
    listing_.junkable = true;
    if (mayCreate && isOrdinaryGroupName(name)) listing_.toCreate.push_back(name);
    return;
  }
  router.list(*listed);
  const auto home = groups.resolve(*listed);
  if (!home) {
    listing_.junkable |= router.wanted(*listed);
    return;
  }
  if (groups[*home].flag[0] == 'm') listing_.moderated = name;
  if (groups[*home].flag[0] == 'j') listing_.junkable = true;
  addHome(groups, home);
}

void Filer::addHome(const Groups& groups, std::optional<uint32_t> id) {
  if (id) id = groups.resolve(*id);
  if (!id) return;
  const Group& group = groups[*id];
  if (group.flag[0] != 'x' && group.flag[0] != 'j' && group.high < kHighestNumber) listing_.homes.push_back(*id);
}

bool Filer::isApproved(Candidate& candidate) const {
  if (listing_.moderated.empty() || candidate.headers.has(Field::approved)) return true;
  return refuse(candidate, Verdict::unapproved, std::string(listing_.moderated) + " is moderated");
}

bool Filer::isWanted(Candidate& candidate) const {
  const auto& names = candidate.headers.groups();
  if (!origin_.groups.empty()) {
    const Match match = ngmatch(origin_.groups, names);
    if (!match.yes) {
      return refuse(candidate, Verdict::unwanted,
                    "among the groups that " + origin_.peer + " may send, " + describe(match, names));
    }
  }
  if (relay_.policy.router->wanted()) return true;
  return refuse(candidate, Verdict::unwanted,
                "on the ME line of sys, " + describe(ngmatch(relay_.policy.sys->accepted, names), names));
}

bool Filer::findHomes(Store::Access& catalog, Candidate& candidate) {
  const Groups& groups = catalog->groups;
  if (candidate.headers.has(Field::control)) {
    listing_.homes.clear();
    addHome(groups, controlGroup(groups, candidate.headers[Field::control]));
    return !listing_.homes.empty() || refuse(candidate, Verdict::unwanted, "active excludes its control group");
  }
  if (!listing_.toCreate.empty()) createGroups(catalog);
  if (!listing_.homes.empty() || !listing_.toCreate.empty()) return true;
  if (!listing_.junkable) {
    return refuse(candidate, Verdict::unwanted,
                  "active has nowhere to file it: " + quoted(candidate.headers[Field::newsgroups]) +
                      " names no wanted group that is not excluded");
  }
  listing_.junked = true;
  addHome(groups, groups.findActive("junk"));
  return !listing_.homes.empty() ||
         refuse(candidate, Verdict::unwanted, "active has none of its groups to file it in, and excludes junk");
}

void Filer::createGroups(Store::Access& catalog) {
  if (mode_.dryRun) return;
  const Groups& groups = catalog->groups;
  for (const std::string_view name : std::exchange(listing_.toCreate, {})) {
    if (groups.findActive(name) || groups.activeCount() >= relay_.options.limits.groups) continue;
    const uint32_t id = groups.idOf(name).value_or(groups.size());
    catalog.defineGroups({groups.revision, {{id, std::string(name), "y", 0, relay_.options.clock() / 1000}}});
    relay_.policy.addMissingRows(groups);
    addHome(groups, id);
  }
}

void Filer::number(const Groups& groups, const Candidate& candidate) {
  std::vector<uint32_t>& homes = listing_.homes;
  std::ranges::sort(homes, {}, [&groups](uint32_t id) { return groups.name(id); });
  homes.erase(std::ranges::unique(homes).begin(), homes.end());
  links_.clear();
  xref_.assign("Xref: ").append(conduct_.site);
  for (const uint32_t id : homes) {
    const Group& group = groups[id];
    const auto old = candidate.oldLinks.empty()
                         ? candidate.oldLinks.end()
                         : std::ranges::find(candidate.oldLinks, groups.name(id), &TreeLink::group);
    const bool kept =
        old != candidate.oldLinks.end() && old->number > group.highestGone && !group.articles.find(old->number);
    links_.push_back(Link::to(id, kept ? old->number : group.high + 1));
    std::array<char, 20> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), links_.back().number()).ptr;
    xref_.push_back(' ');
    xref_.append(groups.name(id)).push_back(':');
    xref_.append(digits.data(), static_cast<size_t>(end - digits.data()));
  }
  xref_.push_back('\n');
}

void Filer::append(Store::Access& catalog, const Candidate& candidate, const Rewrite& rewrite) {
  ArticleRecord record;
  ArticleHead& head = record.head;
  head.sequence = catalog->totals.nextSequence;
  head.id = candidate.hash;
  head.arrivalMs = arrivalMs_;
  head.date = candidate.date.value_or(0);
  head.expires = candidate.expires;
  head.run = origin_.run;
  head.sysRevision = catalog->feeds.revision;
  head.activeRevision = catalog->groups.revision;
  head.flags = (candidate.salvaged ? ArticleHead::kSalvaged : 0) |
               (listing_.moderated.empty() ? 0 : ArticleHead::kModerated) |
               (candidate.headers.has(Field::control) ? ArticleHead::kControl : 0) |
               (listing_.junked ? ArticleHead::kJunked : 0) | (importing_ ? ArticleHead::kImported : 0);
  if (candidate.headers.has(Field::control) && !importing_ && !candidate.salvaged &&
      isGroupControl(candidate.headers[Field::control])) {
    head.flags |= ArticleHead::kGroupControl;
  }
  extras_.encode(extraBytes_);
  record.extras = extraBytes_;
  record.sites = sites_;
  record.links = links_;
  record.source = origin_.source;
  record.peer = origin_.peer;
  catalog.file(record, rewrite);
}

}  // namespace tidings
