#include "tree/spool_tree.h"

#include "policy/active.h"

namespace tidings {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kStep = 2048;  // articles or numbers for one spell with the store's lock

std::string activeOf(const Groups& groups) {
  std::string text;
  for (uint32_t id = 0; id < groups.size(); ++id) {
    const Group& group = groups[id];
    if (group.active()) appendActiveLine(text, groups.name(id), group.high, group.low(), group.flag);
  }
  return text;
}

// Rises with every change that active would show.
uint64_t versionOf(const Catalog& catalog) {
  return catalog.totals.nextSequence + catalog.totals.linksGone + catalog.groups.revision;
}

}  // namespace

SpoolTree::SpoolTree(Store& store, FileSystem& disk, std::string path)
    : store_(store), disk_(disk), path_(std::move(path)), linksGoneAtStart_(Store::Access(store)->totals.linksGone) {
  try {
    files_ = std::make_unique<TreeFiles>(disk_, path_, store_.identity().epoch);
    reached_ = files_->mark();
  } catch (const TryLater& error) {
    error_ = error.what();
  }
  markDue_ = Steady::now() + 30s;
  thread_ = std::thread([this] { run(); });
}

void SpoolTree::awaitPruned() {
  const uint64_t linksGone = Store::Access(store_)->totals.linksGone;
  await(linksGone);
}

void SpoolTree::await(uint64_t linksGone) {
  std::unique_lock lock(mutex_);
  const uint64_t round = roundsBegun_ + 1;
  asked_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return stopping_ || roundsEnded_ >= round || reached_.linksGone >= linksGone; });
}

TreeStatus SpoolTree::status() {
  const std::scoped_lock lock(mutex_);
  return {reached_.sequence, error_};
}

void SpoolTree::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void SpoolTree::saveMark() {
  if (files_) files_->saveMark(reached_);
  markDue_ = Steady::now() + 30s;
}

void SpoolTree::run() {
  for (std::unique_lock lock(mutex_); !stopping_;) {
    const bool asked = std::exchange(asked_, false);
    ++roundsBegun_;
    lock.unlock();
    std::string error;
    try {
      follow(asked);
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    lock.lock();
    error_ = std::move(error);
    ++roundsEnded_;
    changed_.notify_all();
    changed_.wait_for(lock, error_.empty() ? 50ms : 1000ms, [this] { return asked_ || stopping_; });
  }
}

// active is taken before the articles are filed and written after, so it never names a file that is yet to come.
void SpoolTree::follow(bool asked) {
  if (!files_ || !error_.empty()) {  // the folder may have been mended, emptied or mounted meanwhile
    files_ = std::make_unique<TreeFiles>(disk_, path_, store_.identity().epoch);
    const std::scoped_lock lock(mutex_);
    if (reached_.epoch == 0 || files_->mark().sequence == 1) reached_ = files_->mark();
  }
  std::string active;
  const auto [end, version] = store_.view([&](Store::Access& catalog) {
    if (versionOf(*catalog) != activeVersion_ && (asked || Steady::now() >= activeDue_)) {
      active = activeOf(catalog->groups);
    }
    return std::pair(catalog->totals.nextSequence, versionOf(*catalog));
  });
  do {
    prune();
    if (stopping_) return;
    if (reached_.sequence < end) fileSome(end);
    if (Steady::now() >= markDue_) saveMark();
  } while (reached_.sequence < end);
  if (active.empty()) return;
  files_->writeActive(active);
  activeVersion_ = version;
  activeDue_ = Steady::now() + 1s + std::chrono::microseconds(active.size());  // a long file is written less often
}

// Which groups lost links before this start is not known, so if the tree missed any, all are looked at.
void SpoolTree::prune() {
  if (Store::Access(store_)->totals.linksGone == reached_.linksGone) return;
  std::vector<std::pair<uint32_t, std::string>> thinned;
  const uint64_t linksGone = store_.view([&](Store::Access& catalog) {
    const Groups& groups = catalog->groups;
    for (uint32_t id = 0; id < groups.size(); ++id) {
      if (reached_.linksGone < linksGoneAtStart_ || groups[id].thinnedAt > reached_.linksGone) {
        thinned.emplace_back(id, groups.name(id));
      }
    }
    return catalog->totals.linksGone;
  });
  for (const auto& group : thinned) {
    if (stopping_) return;
    files_->prune(group.second, [&](const std::vector<uint64_t>& numbers) {
      std::vector<uint64_t> gone;
      for (size_t first = 0; first < numbers.size(); first += kStep) {
        const Store::Access catalog(store_);
        for (size_t i = first; i < std::min<size_t>(first + kStep, numbers.size()); ++i) {
          if (!catalog->groups[group.first].articles.find(numbers[i])) gone.push_back(numbers[i]);
        }
      }
      if (!gone.empty()) store_.awaitDurable();
      return gone;
    });
  }
  const std::scoped_lock lock(mutex_);
  reached_.linksGone = linksGone;
  changed_.notify_all();
}

void SpoolTree::fileSome(uint64_t end) {
  std::vector<uint64_t> sequences;
  std::map<uint64_t, std::vector<TreeLink>> links;
  uint64_t next = end;
  uint64_t spare = store_.space().spareOn(files_->volume(), false);
  store_.view([&](Store::Access& catalog) {
    uint64_t seen = 0;
    catalog->history.forEach(reached_.sequence, end, [&](const Found& found) {
      const uint64_t blocks = found->state == State::live ? found->size + 4096 : 0;
      if (++seen > kStep || blocks > spare) {
        next = found.sequence();
        return false;
      }
      spare -= blocks;
      if (found->state == State::live) sequences.push_back(found.sequence());
      for (const Link& link : found.links()) {
        if (!link.gone())
          links[found.sequence()].push_back({std::string(catalog->groups.name(link.group())), link.number()});
      }
      return true;
    });
    return true;
  });
  if (next == reached_.sequence) throw TryLater("there is no room on its disk");
  for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
    for (const ArticleRecord& record : reader_.read(unread)) files_->add(links[record.head.sequence], record.article);
  }
  const std::scoped_lock lock(mutex_);
  reached_.sequence = next;
}

}  // namespace tidings
