#include "catalog/feeds.h"

#include <unordered_map>

#include "article/ascii.h"

namespace tidings {

void Feeds::growTo(size_t count) {
  while (feeds_.size() < count) feeds_.push_back({"unnamed-" + std::to_string(feeds_.size()), false, {}, {}, {}, 0});
}

void Feeds::define(const Definition& definition) {
  growTo(size_t{definition.id} + 1);
  feeds_[definition.id].name = definition.name;
  feeds_[definition.id].inSys = !definition.flag.empty();
}

void Feeds::cover(ConstBits sites) { growTo(widthOf(sites)); }

std::optional<uint32_t> Feeds::find(std::string_view name) const {
  for (uint32_t id = 0; id < feeds_.size(); ++id) {
    if (equalsIgnoringCase(feeds_[id].name, name)) return id;
  }
  return std::nullopt;
}

// Articles are summed by their set of sites first, since there are few sets and may be many sites.
void Feeds::tally(uint64_t nextSequence) {
  if (tallied_ >= nextSequence) return;
  for (Feed& feed : feeds_) {
    if (feed.counts.queued == 0) feed.settled.add(0, tallied_);
  }
  struct Sum {
    ConstBits sites;
    uint64_t articles = 0;
    uint64_t bytes = 0;
  };
  std::unordered_map<const uint64_t*, Sum> sums;
  history_.forEach(tallied_, nextSequence, [&sums](const Found& found) {
    Sum& sum = sums[found.sites().data()];
    sum = {found.sites(), sum.articles + 1, sum.bytes + found->size};
    return true;
  });
  for (const auto& item : sums) {
    forEachBit(item.second.sites, [&](uint32_t site) {
      feeds_[site].counts.queued += item.second.articles;
      feeds_[site].counts.queuedBytes += item.second.bytes;
    });
  }
  tallied_ = nextSequence;
}

bool Feeds::waitingAnywhere(const Found& found) const {
  bool any = false;
  forEachBit(found.sites(), [&](uint32_t site) { any = any || waiting(site, found); });
  return any;
}

std::vector<FeedCounts> Feeds::recount() const {
  std::vector<FeedCounts> counts;
  counts.reserve(feeds_.size());
  for (const Feed& feed : feeds_) counts.push_back({0, 0, feed.counts.sent, feed.counts.dropped});
  history_.forEach(0, tallied_, [&](const Found& found) {
    forEachBit(found.sites(), [&](uint32_t site) {
      if (!waiting(site, found)) return;
      ++counts[site].queued;
      counts[site].queuedBytes += found->size;
    });
    return true;
  });
  return counts;
}

Found Feeds::oldest(uint32_t site) {
  Found first;
  Feed& feed = feeds_[site];
  if (feed.counts.queued == 0) return first;
  history_.forEach(feed.settled.nextOutside(0), tallied_, [&](const Found& found) {
    if (waiting(site, found)) first = found;
    return !first;
  });
  if (first) feed.settled.add(0, first.sequence());
  return first;
}

uint64_t Feeds::takeOut(const Acknowledgement& range) {
  const auto site = static_cast<uint32_t>(range.site);
  growTo(size_t{site} + 1);
  Feed& feed = feeds_[site];
  uint64_t count = 0;
  history_.forEach(feed.settled.nextOutside(range.from), range.to, [&](const Found& found) {
    if (waiting(site, found)) {
      ++count;
      feed.counts.queuedBytes -= found->size;
    }
    return true;
  });
  feed.counts.queued -= count;
  feed.settled.add(range.from, range.to);
  return count;
}

void Feeds::acknowledge(const Acknowledgement& acknowledgement) {
  const uint64_t count = takeOut(acknowledgement);
  feeds_[acknowledgement.site].counts.sent += count;
}

void Feeds::discard(const Acknowledgement& range) {
  growTo(range.site + 1);
  Feed& feed = feeds_[range.site];
  for (uint64_t from = feed.settled.nextOutside(range.from); from < range.to;) {
    const auto next = feed.settled.ranges().upper_bound(from);
    const uint64_t to = next == feed.settled.ranges().end() ? range.to : std::min(next->first, range.to);
    feed.dropped.add(from, to);
    from = std::max(to, feed.settled.nextOutside(to));
  }
  feed.counts.dropped += takeOut(range);
}

// Articles that the feed never had are unsettled along with the rest, so that the ranges stay few.
void Feeds::requeue(uint32_t site, std::span<const uint64_t> sequences) {
  growTo(size_t{site} + 1);
  Feed& feed = feeds_[site];
  ++feed.requeues;
  if (sequences.empty()) return;
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  bool joined = false;
  history_.forEach(sequences.front(), sequences.back() + 1, [&](const Found& found) {
    if (!found->stored() || !std::ranges::binary_search(sequences, found.sequence())) {
      joined = joined && !testBit(found.sites(), site);
      return true;
    }
    if (!std::exchange(joined, true)) runs.emplace_back(found.sequence(), 0);
    runs.back().second = found.sequence() + 1;
    if (waiting(site, found)) return true;
    ++feed.counts.queued;
    feed.counts.queuedBytes += found->size;
    return true;
  });
  for (const auto& [from, to] : runs) {
    feed.settled.remove(from, to);
    feed.dropped.remove(from, to);
  }
}

std::vector<uint64_t> Feeds::drop(const Found& found) {
  std::vector<uint64_t> unsent;
  forEachBit(found.sites(), [&](uint32_t site) {
    if (!waiting(site, found)) return;
    unsent.resize(wordsFor(size_t{site} + 1));
    setBit(unsent, site);
    FeedCounts& counts = feeds_[site].counts;
    --counts.queued;
    counts.queuedBytes -= found->size;
    ++counts.dropped;
  });
  return unsent;
}

void Feeds::encode(ByteWriter& writer) const {
  writer.add(revision);
  writer.add(tallied_);
  writer.add(static_cast<uint32_t>(feeds_.size()));
  for (const Feed& feed : feeds_) {
    writer.addText(feed.name);
    writer.add(static_cast<uint8_t>(feed.inSys));
    writer.add(feed.counts);
    writer.add(feed.requeues);
    for (const RangeSet* set : {&feed.settled, &feed.dropped}) {
      writer.add(static_cast<uint32_t>(set->ranges().size()));
      for (const auto& [from, to] : set->ranges()) writer.add(std::array{from, to});
    }
  }
}

void Feeds::decode(ByteReader& reader) {
  revision = reader.take<uint32_t>();
  tallied_ = reader.take<uint64_t>();
  feeds_.resize(reader.take<uint32_t>());
  for (Feed& feed : feeds_) {
    feed.name = reader.takeText();
    feed.inSys = reader.take<uint8_t>() != 0;
    feed.counts = reader.take<FeedCounts>();
    feed.requeues = reader.take<uint64_t>();
    for (RangeSet* set : {&feed.settled, &feed.dropped}) {
      for (auto count = reader.take<uint32_t>(); count > 0; --count) {
        const auto from = reader.take<uint64_t>();
        set->add(from, reader.take<uint64_t>());
      }
    }
  }
}

}  // namespace tidings
