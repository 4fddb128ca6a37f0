// Walks history, a feed or a group, a few thousand entries at a time. Between two steps other threads have the store,
// so a long walk holds nobody up. It shows only entries that are durable, and leaves out those that come after it was
// made. An entry is shown as it is at that moment.
#pragma once

#include "store/article_reader.h"

namespace tidings {

class Cursor {
 public:
  static constexpr size_t kStepEntries = 4096;

  // Entries with sequence numbers in [from, to).
  static Cursor ofHistory(Store& store, uint64_t from = 0, uint64_t to = UINT64_MAX);
  // Those that are queued for a site.
  static Cursor ofFeed(Store& store, uint32_t site);
  // A group's articles with numbers in [from, to), by number.
  static Cursor ofGroup(Store& store, uint32_t group, uint64_t from, uint64_t to);

  [[nodiscard]] bool done() const { return position_ >= end_; }
  // The next sequence number, or in a group the next article number. During a visit, that of the entry in hand.
  [[nodiscard]] uint64_t position() const { return position_; }
  [[nodiscard]] uint64_t end() const { return end_; }

  // Calls `visit(view, found)` for the next entries. If that returns false, the step ends before that entry.
  // `finish(transaction)` can then change what was seen, before anyone else does.
  template <typename Visit, typename Finish>
  void step(Visit visit, Finish finish) {
    if (stop_ == Stop::atDisk) store_.awaitDurable();
    advance(visit, finish);
  }

  template <typename Visit>
  void step(Visit visit) {
    step(visit, [](const ReadView& /*view*/) {});
  }

  // Steps on to the end, or until `visit` returns false.
  template <typename Visit>
  void forEach(Visit visit) {
    do step(visit);
    while (!done() && stop_ != Stop::byVisit);
  }

  // The next of the articles that `choose(view, found)` says yes to, as ArticleReader::next() gives them.
  template <typename Choose>
  std::span<const ArticleRecord> nextArticles(Choose choose) {
    for (;;) {
      if (const auto records = reader_.next(); !records.empty() || done()) return records;
      chosen_.clear();
      step([&](const ReadView& view, const Found& found) {
        if (found->stored() && choose(view, found)) chosen_.push_back(found.sequence());
        return true;
      });
      reader_.start(chosen_);
    }
  }

  // Calls `visit(view, id)` for each active group, in steps of the same kind.
  template <typename Visit>
  static void forEachActiveGroup(Store& store, Visit visit) {
    for (uint32_t id = 0, end = 1; id < end; store.giveWay()) {
      store.readAhead([&](const ReadView& view) {
        end = view.groups().size();
        for (const auto stop = std::min<size_t>(end, id + kStepEntries); id < stop; ++id) {
          if (view.groups()[id].active()) visit(view, id);
        }
      });
    }
  }

 private:
  friend class Follower;

  enum class Over : uint8_t { history, feed, group };
  enum class Stop : uint8_t { atEnd, atLimit, atDisk, byVisit };

  Cursor(Store& store, Over over, uint32_t id, uint64_t from, uint64_t to)
      : store_(store), over_(over), id_(id), position_(from), end_(to), reader_(store) {}

  template <typename Visit, typename Finish>
  void advance(Visit visit, Finish finish) {
    if (stop_ == Stop::atLimit) store_.giveWay();
    store_.writeAhead([&](Transaction& transaction) {
      const ReadView& view = transaction;
      const uint64_t durable = store_.durableSequence();
      size_t seen = 0;
      stop_ = Stop::atEnd;
      const uint64_t reached = walk(view, [&](uint64_t position, const Found& found) {
        if (position < position_ || found.sequence() >= view.totals().nextSequence) damaged();
        position_ = position;
        if (++seen > kStepEntries) return stopFor(Stop::atLimit);
        if (over_ == Over::feed && !view.isQueued(id_, found)) return true;
        if (found.sequence() >= durable) return stopFor(Stop::atDisk);
        return visit(view, found) || stopFor(Stop::byVisit);
      });
      if (stop_ == Stop::atEnd) position_ = reached;
      finish(transaction);
    });
  }

  // Calls `take(position, found)` while that returns true, and returns the position after the last entry.
  template <typename Take>
  uint64_t walk(const ReadView& view, Take take) {
    if (over_ == Over::group) {
      const GroupIndex& index = view.groups()[id_].articles;
      for (const uint64_t number : index.from(position_, std::min<uint64_t>(end_ - position_, kStepEntries + 1))) {
        const Found found = view.at(index.find(number).value_or(0));
        if (!found) damaged();
        if (number >= end_ || !take(number, found)) break;
      }
      return end_;
    }
    const uint64_t from = over_ == Over::feed ? view.feed(id_).settled.nextOutside(position_) : position_;
    store_.catalog_->history.forEach(from, end_, [&](const Found& found) { return take(found.sequence(), found); });
    return std::min(end_, view.totals().nextSequence);
  }

  [[noreturn]] static void damaged() { throw BadData("history was damaged while it was in use"); }

  bool stopFor(Stop cause) {
    stop_ = cause;
    return false;
  }

  Store& store_;
  Over over_;
  uint32_t id_;
  uint64_t position_;
  uint64_t end_;
  Stop stop_ = Stop::atEnd;
  std::vector<uint64_t> chosen_;
  ArticleReader reader_;
};

}  // namespace tidings
