#include "tree/spool_tree.h"

#include "policy/active.h"

namespace tidings {
namespace {

using namespace std::chrono_literals;

std::string activeOf(const Groups& groups) {
  std::string text;
  for (uint32_t id = 0; id < groups.size(); ++id) {
    const Group& group = groups[id];
    if (group.active()) appendActiveLine(text, groups.name(id), group.high, group.low(), group.flag);
  }
  return text;
}

// Rises with every change that active would show.
uint64_t versionOf(const ReadView& view) {
  return view.totals().nextSequence + view.totals().linksGone + view.activeRevision();
}

}  // namespace

SpoolTree::SpoolTree(Store& store, FileSystem& disk, std::string path)
    : store_(store), disk_(disk), path_(std::move(path)), linksGoneAtStart_(linksGone()) {
  try {
    files_ = std::make_unique<TreeFiles>(disk_, path_, store_.identity().epoch);
    reached_ = files_->mark();
  } catch (const TryLater& error) {
    error_ = error.what();
  }
  markDue_ = steadyNow() + 30s;
  thread_ = std::thread([this] { run(); });
}

uint64_t SpoolTree::linksGone() {
  return store_.readAhead([](const ReadView& view) { return view.totals().linksGone; });
}

void SpoolTree::awaitPruned() { await(linksGone()); }

void SpoolTree::await(uint64_t linksGone) {
  std::unique_lock lock(mutex_);
  const uint64_t round = roundsBegun_ + 1;
  asked_ = true;
  follower_.wake();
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
  follower_.wake();
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void SpoolTree::saveMark() {
  if (files_) files_->saveMark(reached_);
  markDue_ = steadyNow() + 30s;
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
    // The pause lets a busy site's articles gather.
    if (changed_.wait_for(lock, error_.empty() ? 50ms : 1000ms, [this] { return asked_ || stopping_; })) continue;
    lock.unlock();
    follower_.wait(250ms);
    lock.lock();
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
  uint64_t version = activeVersion_;
  const bool changed = store_.readAhead([&](const ReadView& view) { return versionOf(view) != version; });
  if (changed && (asked || steadyNow() >= activeDue_)) {
    store_.read([&](const ReadView& view) {
      active = activeOf(view.groups());
      version = versionOf(view);
    });
  }
  const uint64_t end = store_.readAhead([](const ReadView& view) { return view.totals().nextSequence; });
  for (bool more = true; more;) {
    prune();
    if (stopping_) return;
    more = fileSome() && reached_.sequence < end;
    if (steadyNow() >= markDue_) saveMark();
  }
  if (active.empty()) return;
  files_->writeActive(active);
  activeVersion_ = version;
  activeDue_ = steadyNow() + 1s + std::chrono::microseconds(active.size());  // a long file is written less often
}

// Which groups lost links before this start is not known, so if the tree missed any, all are looked at.
void SpoolTree::prune() {
  if (linksGone() == reached_.linksGone) return;
  std::vector<std::pair<uint32_t, std::string>> thinned;
  const uint64_t reached = store_.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    for (uint32_t id = 0; id < groups.size(); ++id) {
      if (reached_.linksGone < linksGoneAtStart_ || groups[id].thinnedAt > reached_.linksGone) {
        thinned.emplace_back(id, groups.name(id));
      }
    }
    return view.totals().linksGone;
  });
  for (const auto& group : thinned) {
    if (stopping_) return;
    files_->prune(group.second, [&](const std::vector<uint64_t>& numbers) {
      std::vector<uint64_t> kept;
      Cursor cursor = Cursor::ofGroup(store_, group.first, 0, numbers.empty() ? 0 : numbers.back() + 1);
      cursor.forEach([&](const ReadView& /*view*/, const Found& /*found*/) {
        kept.push_back(cursor.position());
        return true;
      });
      std::vector<uint64_t> gone;
      std::ranges::copy_if(numbers, std::back_inserter(gone),
                           [&kept](uint64_t number) { return !std::ranges::binary_search(kept, number); });
      if (!gone.empty()) store_.awaitDurable();
      return gone;
    });
  }
  const std::scoped_lock lock(mutex_);
  reached_.linksGone = reached;
  changed_.notify_all();
}

bool SpoolTree::fileSome() {
  std::vector<uint64_t> sequences;
  std::map<uint64_t, std::vector<NamedLink>> links;
  uint64_t spare = store_.spareOn(files_->volume(), false);
  bool full = false;
  follower_.moveTo(reached_.sequence);
  const bool more = follower_.step([&](const ReadView& view, const Found& found) {
    if (found->state != State::live) return true;
    const uint64_t blocks = found->size + 4096;
    full = blocks > spare;
    if (full) return false;
    spare -= blocks;
    sequences.push_back(found.sequence());
    for (const Link& link : found.links()) {
      if (!link.gone())
        links[found.sequence()].push_back({std::string(view.groups().name(link.group())), link.number()});
    }
    return true;
  });
  if (full && follower_.position() == reached_.sequence) throw TryLater("there is no room on its disk");
  // An article was passed over if it had gone, and that must not be undone by a crash.
  if (linksGone() != reached_.linksGone) store_.awaitDurable();
  reader_.forEach(sequences,
                  [&](const ArticleRecord& record) { files_->add(links[record.head.sequence], record.article); });
  const std::scoped_lock lock(mutex_);
  reached_.sequence = follower_.position();
  return more || full;
}

}  // namespace tidings
