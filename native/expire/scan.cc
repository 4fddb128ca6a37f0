#include "expire/scan.h"

#include <algorithm>
#include <cmath>

namespace tidings {
namespace {

constexpr size_t kStepCopies = 512;  // each may hold a folder open
constexpr size_t kMostChangedPages = 32;

void add(Loss& sum, const Loss& part) {
  sum = {sum.links + part.links, sum.archived + part.archived, sum.articles + part.articles, sum.bytes + part.bytes,
         sum.freedBytes + part.freedBytes};
}

}  // namespace

Scan::Scan(Store& store, const Settings& settings, const Policy& policy, Archive& archive, const ExpireRequest& request,
           ExpireReport& report, Stopwatch& watch, const OnDeparture& onDeparture)
    : store_(store),
      policy_(policy),
      request_(request),
      report_(report),
      watch_(watch),
      archive_(archive),
      onDeparture_(onDeparture),
      holdMs_(request.holdMs.value_or(settings.live().holdMs)),
      clock_(settings.clockGuard().read()),
      nowMs_(request.nowMs.value_or(request.unattended ? clock_.earlierMs() : clock_.nowMs)),
      grace_{request.graceMs.value_or(settings.live().graceMs), nowMs_},
      end_(Cursor::ofHistory(store).end()),
      terms_(termsInForce()) {
  report_.asOfMs = nowMs_;
}

Terms Scan::termsInForce() {
  std::shared_ptr<const Explist> explist = request_.explist ? requireExplist(*request_.explist) : nullptr;
  Definitions groups = store_.read([&](const ReadView& view) {
    if (!explist) explist = policy_.explist(view);
    return view.groups().definitions();
  });
  for (const Definition& change : request_.groupChanges) {
    if (change.id < groups.changes.size() && groups.changes[change.id].name == change.name)
      groups.changes[change.id] = change;
  }
  losses_.resize(groups.changes.size());
  const auto archives = [](const ExplistLine& line) { return line.archiving != ExplistLine::Archiving::none; };
  if (std::ranges::any_of(explist->lines, archives)) report_.archiveSharesDisk = archive_.sharesDisk();
  return {std::move(explist), std::move(groups), grace_, request_.unattended};
}

void Scan::expire(const AfterStep& afterStep) { sweep(afterStep); }

void Scan::evict(const Eviction& eviction, const AfterStep& afterStep) {
  evicting_ = true;
  toEvict_ = static_cast<int64_t>(eviction.bytes);
  weights_ = eviction.weights;
  archivingGainsNothing_ = eviction.forDisk && report_.archiveSharesDisk;
  sweep(afterStep);
}

void Scan::sweep(const AfterStep& afterStep) {
  watch_.enter(Stage::scan);
  Cursor cursor = Cursor::ofHistory(store_, 0, end_);
  for (uint64_t first = 0; !cursor.done() && (!evicting_ || toEvict_ > 0);) {
    step(cursor);
    if (first == 0) first = cursor.position() - std::min<uint64_t>(cursor.position(), Cursor::kStepEntries);
    if (!copies_.empty()) unlinkArchived();
    const bool checkpointDue = changedPages_ >= kMostChangedPages;
    if (checkpointDue) changedPages_ = 0;
    afterStep({cursor.position() - first, end_ - first, checkpointDue});
  }
}

// If the policy has changed, the step only takes up the new one: an operator who mends a mistake is obeyed at once.
void Scan::step(Cursor& cursor) {
  bool changed = false;
  const auto take = [&](const ReadView& view, const Found& found) {
    changed = !request_.dryRun &&
              (policy_.explist(view) != terms_.explist || view.activeRevision() != terms_.groups.revision);
    if (changed || copies_.size() >= kStepCopies || (evicting_ && toEvict_ <= 0)) return false;
    evicting_ ? visitToEvict(view, found) : visit(view, found);
    return true;
  };
  cursor.step(take, [this](Transaction& transaction) { commit(transaction); });
  if (changed) terms_ = termsInForce();
}

void Scan::visit(const ReadView& view, const Found& found) {
  if (found->state == State::forgotten) return;
  ++report_.scanned;
  if (found->state == State::live) {
    const size_t links = findDue(found);
    ++report_.kept;
    report_.keptLinks += links;
    if (!due_.empty() && !askForCopies(found)) unlinkDue(view, found, links);
  } else if (found->state == State::held) {
    holdOrDrop(view, found, false);
  } else {
    forgetIfOld(found);
  }
}

void Scan::visitToEvict(const ReadView& view, const Found& found) {
  const int64_t age = clock_.earlierMs() - (int64_t{found->arrival} * 1000);
  const auto safe = [&](const Link& link) {
    const GroupTerms& terms = terms_.ofGroup[link.group()];
    return !hasGone(found, link) && (terms.safeFromEviction(age) || (archivingGainsNothing_ && terms.archives()));
  };
  if (!found->stored() || std::ranges::any_of(found.links(), safe)) return;
  const size_t links = findDue(found);
  const bool alreadyDropped = request_.dryRun && links == 0 && !(mayBeHeld(found) && view.isQueuedAnywhere(found));
  if (alreadyDropped) return;
  toEvict_ -= diskBytesOf(found);
  if (links == 0) {
    report_.held = {report_.held.articles - 1, report_.held.bytes - found->size};
    holdOrDrop(view, found, false);
  } else if (!askForCopies(found)) {
    unlinkDue(view, found, links);
  }
}

int64_t Scan::diskBytesOf(const Found& found) const {
  const auto weight = weights_.find(found->position.segment);
  return weight == weights_.end() ? found->recordBytes : std::llround(found->recordBytes * weight->second);
}

bool Scan::isDue(const Found& found, const Link& link) const {
  return terms_.ofGroup[link.group()].due(ageOf(found), int64_t{found->expires} * 1000, nowMs_);
}

// A dry run marks nothing, so its eviction must pass over what its expiry has counted.
bool Scan::hasGone(const Found& found, const Link& link) const {
  return link.gone() || (evicting_ && request_.dryRun && isDue(found, link));
}

// Returns how many links the article has left.
size_t Scan::findDue(const Found& found) {
  due_.clear();
  size_t links = 0;
  for (const Link& link : found.links()) {
    if (hasGone(found, link)) continue;
    ++links;
    if (evicting_ || isDue(found, link)) due_.push_back(link);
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

void Scan::unlinkArchived() {
  {
    const During archiving(watch_, Stage::archive);
    archive_.make(copies_);
  }
  store_.writeAhead([this](Transaction& transaction) {
    for (auto copy = copies_.begin(); copy != copies_.end();) {
      const Found found = transaction.at(copy->sequence);
      const bool live = found && found->state == State::live;  // an operator may have removed it meanwhile
      const size_t links = live ? findDue(found) : 0;
      for (const uint64_t sequence = copy->sequence; copy != copies_.end() && copy->sequence == sequence; ++copy) {
        if (copy->made || !live) continue;
        ++report_.notArchived;
        std::erase_if(due_, [&](const Link& link) { return link.group() == copy->link.group(); });
      }
      if (live && evicting_ && due_.size() < links) {
        toEvict_ += diskBytesOf(found);
      } else if (live && !due_.empty()) {
        unlinkDue(transaction, found, links);
      }
    }
    copies_.clear();
    commit(transaction);
  });
}

// Lets the due links go.
void Scan::unlinkDue(const ReadView& view, const Found& found, size_t links) {
  for (const Link& link : due_) {
    const uint64_t archived = terms_.ofGroup[link.group()].archives() ? 1 : 0;
    add(losses_[link.group()], {.links = 1, .archived = archived});
    report_.archived += archived;
    report_.archivedBytes += archived * found->size;
    if (due_.size() < links) marks_.emplace_back(found.sequence(), State::live, link.group());
  }
  report_.keptLinks -= due_.size();
  report_.expiredLinks += due_.size();
  if (due_.size() < links) return;
  --report_.kept;
  if (!evicting_) ++report_.expired;
  const bool held = holdOrDrop(view, found, true);
  add(losses_[due_.back().group()], {.articles = 1, .bytes = found->size, .freedBytes = held ? 0 : found->size});
}

// For an article that is in no group. Returns true if it is held.
bool Scan::holdOrDrop(const ReadView& view, const Found& found, bool leftGroups) {
  uint64_t queues = 0;
  forEachBit(found.sites(), [&](uint32_t site) { queues += view.isQueued(site, found) ? 1 : 0; });
  const bool held = queues > 0 && !evicting_ && mayBeHeld(found);
  if (onDeparture_) onDeparture_({found.sequence(), leftGroups, held, held ? 0 : queues});
  if (held) {
    if (found->state != State::held) marks_.emplace_back(found.sequence(), State::held, 0);
    report_.held = {report_.held.articles + 1, report_.held.bytes + found->size};
    return true;
  }
  marks_.emplace_back(found.sequence(), evicting_ ? State::evicted : State::expired, 0);
  report_.freedBytes += found->size;
  freedBySegment_[found->position.segment] += found->recordBytes;
  report_.dropped += queues > 0 ? 1 : 0;
  report_.droppedEntries += queues;
  report_.evicted += evicting_ ? 1 : 0;
  forgetIfOld(found);
  return false;
}

void Scan::forgetIfOld(const Found& found) {
  if (clock_.earlierMs() - (int64_t{std::max(found->arrival, found->date)} * 1000) <= terms_.explist->remember) return;
  marks_.emplace_back(found.sequence(), State::forgotten, Mark::kByAge);
  ++report_.forgotten;
}

void Scan::commit(Transaction& transaction) {
  if (!request_.dryRun && !marks_.empty()) {
    const uint64_t page = History::firstOfPage(marks_.back().sequence);
    if (std::exchange(changedPage_, page) != page) ++changedPages_;
    transaction.mark(marks_);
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
      report_.groups.push_back({group.name, governed ? terms.line->line : 0, losses_[group.id], terms.graceEndsMs});
  }
  std::ranges::sort(report_.groups, {}, &ExpireReport::OfGroup::name);
}

}  // namespace tidings
