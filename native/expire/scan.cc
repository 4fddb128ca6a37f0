#include "expire/scan.h"

#include <algorithm>

#include "site/policy.h"

namespace tidings {
namespace {

constexpr size_t kStepEntries = 4096;
constexpr size_t kStepCopies = 512;  // each may hold a folder open
constexpr size_t kMostChangedPages = 32;

std::shared_ptr<const Explist> parseProposed(std::string_view text) {
  Diagnostics diagnostics(text);
  auto explist = std::make_shared<const Explist>(parseExplist(text, diagnostics));
  requireSound(diagnostics, "explist");
  return explist;
}

void add(Loss& sum, const Loss& part) {
  sum = {sum.links + part.links, sum.archived + part.archived, sum.articles + part.articles, sum.bytes + part.bytes,
         sum.freedBytes + part.freedBytes};
}

}  // namespace

Scan::Scan(Relay& relay, const ExpireRequest& request, ExpireReport& report, Stopwatch& watch)
    : relay_(relay),
      request_(request),
      report_(report),
      watch_(watch),
      archive_(relay, report.errors),
      holdMs_(relay.conduct().holdMs),
      realNowMs_(relay.options.clock()),
      nowMs_(request.nowMs.value_or(realNowMs_)),
      end_(relay.store.view([](Store::Access& catalog) { return catalog->totals.nextSequence; })),
      terms_(termsInForce()) {}

Terms Scan::termsInForce() {
  std::shared_ptr<const Explist> explist = request_.explist ? parseProposed(*request_.explist) : nullptr;
  Definitions groups = relay_.store.view([&](Store::Access& catalog) {
    if (!explist) explist = relay_.explist;
    return catalog->groups.definitions();
  });
  losses_.resize(groups.changes.size());
  return {std::move(explist), std::move(groups)};
}

void Scan::expire(const Pause& pause) { sweep(pause); }

void Scan::evict(uint64_t bytes, const Pause& pause) {
  evicting_ = true;
  toEvict_ = static_cast<int64_t>(bytes);
  nowMs_ = realNowMs_;
  sweep(pause);
}

void Scan::sweep(const Pause& pause) {
  watch_.enter(Stage::scan);
  for (uint64_t from = 0, first = 0; from < end_ && (!evicting_ || toEvict_ > 0); relay_.store.giveWay()) {
    if (relay_.closing) throw TryLater("the site was closed during the run");
    const std::optional<uint64_t> next = step(from);
    if (!next) terms_ = termsInForce();
    from = next.value_or(from);
    if (request_.dryRun) continue;
    if (first == 0) first = from - std::min<uint64_t>(from, kStepEntries);
    relay_.progress.set(Stage::scan, from - first, end_ - first);
    if (!copies_.empty()) settleCopied();
    if (changedPages_ < kMostChangedPages) continue;
    changedPages_ = 0;
    pause();
  }
}

// Returns where to go on, or nothing if the policy has changed: an operator who mends a mistake is obeyed at once.
std::optional<uint64_t> Scan::step(uint64_t from) {
  Store::Access catalog(relay_.store);
  const bool changed = relay_.explist != terms_.explist || catalog->groups.revision != terms_.groups.revision;
  if (changed && !request_.dryRun) return std::nullopt;
  const Feeds& feeds = catalog->feeds;
  uint64_t next = end_;
  size_t seen = 0;
  catalog->history.forEach(from, end_, [&](const Found& found) {
    if (++seen > kStepEntries || copies_.size() >= kStepCopies || (evicting_ && toEvict_ <= 0)) {
      next = found.sequence();
      return false;
    }
    evicting_ ? visitToEvict(feeds, found) : visit(feeds, found);
    return true;
  });
  commit(catalog);
  return next;
}

void Scan::visit(const Feeds& feeds, const Found& found) {
  if (found->state == State::forgotten) return;
  ++report_.scanned;
  if (found->state == State::live) {
    const size_t links = findDue(found);
    ++report_.kept;
    report_.keptLinks += links;
    if (!due_.empty() && !askForCopies(found)) settle(feeds, found, links);
  } else if (found->state == State::held) {
    holdOrDrop(feeds, found);
  } else {
    forgetIfOld(found);
  }
}

void Scan::visitToEvict(const Feeds& feeds, const Found& found) {
  const auto insideMin = [&](const Link& link) {
    return !link.gone() && terms_.ofGroup[link.group()].insideMin(ageOf(found));
  };
  if (!found->stored() || std::ranges::any_of(found.links(), insideMin)) return;
  toEvict_ -= found->recordBytes;
  if (found->state == State::held) {
    report_.held = {report_.held.articles - 1, report_.held.bytes - found->size};
    holdOrDrop(feeds, found);
    return;
  }
  const size_t links = findDue(found);
  if (!askForCopies(found)) settle(feeds, found, links);
}

// Returns how many links the article has left.
size_t Scan::findDue(const Found& found) {
  due_.clear();
  size_t links = 0;
  for (const Link& link : found.links()) {
    if (link.gone()) continue;
    ++links;
    if (evicting_ || terms_.ofGroup[link.group()].due(ageOf(found), int64_t{found->expires} * 1000, nowMs_)) {
      due_.push_back(link);
    }
  }
  return links;
}

// Returns true if the article must wait until its copies are made.
bool Scan::askForCopies(const Found& found) {
  const size_t before = copies_.size();
  for (const Link& link : due_) {
    const GroupTerms& terms = terms_.ofGroup[link.group()];
    if (request_.dryRun || !terms.archives()) continue;
    copies_.push_back({found.sequence(), link, terms_.groups.changes[link.group()].name, terms.line});
  }
  return copies_.size() > before;
}

void Scan::settleCopied() {
  {
    const During archiving(watch_, Stage::archive);
    archive_.make(copies_);
  }
  Store::Access catalog(relay_.store);
  for (auto copy = copies_.begin(); copy != copies_.end();) {
    const Found found = catalog->history.at(copy->sequence);
    const bool live = found && found->state == State::live;  // an operator may have removed it meanwhile
    const size_t links = live ? findDue(found) : 0;
    for (const uint64_t sequence = copy->sequence; copy != copies_.end() && copy->sequence == sequence; ++copy) {
      if (copy->made || !live) continue;
      ++report_.notArchived;
      std::erase_if(due_, [&](const Link& link) { return link.group() == copy->link.group(); });
    }
    if (live && evicting_ && due_.size() < links) {
      toEvict_ += found->recordBytes;
    } else if (live && !due_.empty()) {
      settle(catalog->feeds, found, links);
    }
  }
  copies_.clear();
  commit(catalog);
}

// Lets the due links go.
void Scan::settle(const Feeds& feeds, const Found& found, size_t links) {
  for (const Link& link : due_) {
    const uint64_t archived = terms_.ofGroup[link.group()].archives() ? 1 : 0;
    add(losses_[link.group()], {.links = 1, .archived = archived});
    report_.archived += archived;
    if (due_.size() < links) marks_.emplace_back(found.sequence(), State::live, link.group());
  }
  report_.keptLinks -= due_.size();
  report_.expiredLinks += due_.size();
  if (due_.size() < links) return;
  --report_.kept;
  if (!evicting_) ++report_.expired;
  const bool held = holdOrDrop(feeds, found);
  add(losses_[due_.back().group()], {.articles = 1, .bytes = found->size, .freedBytes = held ? 0 : found->size});
}

// For an article that is in no group. Returns true if it is held.
bool Scan::holdOrDrop(const Feeds& feeds, const Found& found) {
  const bool queued = feeds.waitingAnywhere(found);
  if (queued && !evicting_ && ageOf(found) < holdMs_) {
    if (found->state != State::held) marks_.emplace_back(found.sequence(), State::held, 0);
    report_.held = {report_.held.articles + 1, report_.held.bytes + found->size};
    return true;
  }
  marks_.emplace_back(found.sequence(), evicting_ ? State::evicted : State::expired, 0);
  report_.freedBytes += found->size;
  report_.dropped += queued ? 1 : 0;
  report_.evicted += evicting_ ? 1 : 0;
  forgetIfOld(found);
  return false;
}

void Scan::forgetIfOld(const Found& found) {
  if (realNowMs_ - (int64_t{std::max(found->arrival, found->date)} * 1000) <= terms_.explist->remember) return;
  marks_.emplace_back(found.sequence(), State::forgotten, Mark::kByAge);
  ++report_.forgotten;
}

void Scan::commit(Store::Access& catalog) {
  if (!request_.dryRun && !marks_.empty()) {
    const uint64_t page = History::firstOfPage(marks_.back().sequence);
    if (std::exchange(changedPage_, page) != page) ++changedPages_;
    catalog.mark(marks_);
  }
  marks_.clear();
}

void Scan::itemise() {
  const std::vector<ExplistLine>& lines = terms_.explist->lines;
  for (const ExplistLine& line : lines) report_.lines.push_back({line.line, line.text, 0, {}});
  for (const Definition& group : terms_.groups.changes) {
    const GroupTerms& terms = terms_.ofGroup[group.id];
    const bool governed = terms.line != nullptr && !terms.removed;
    if (governed) {
      ExpireReport::OfLine& sum = report_.lines[static_cast<size_t>(terms.line - lines.data())];
      ++sum.groups;
      add(sum.loss, losses_[group.id]);
    }
    if (losses_[group.id].links > 0)
      report_.groups.push_back({group.name, governed ? terms.line->line : 0, losses_[group.id]});
  }
  std::ranges::sort(report_.groups, {}, &ExpireReport::OfGroup::name);
}

}  // namespace tidings
