#include "store/feeds.h"

#include <unordered_map>

#include "article/ascii.h"

namespace tidings {

void Feeds::growTo(size_t count) {
  while (feeds_.size() < count) feeds_.push_back({"unnamed-" + std::to_string(feeds_.size()), false, {}, {}});
}

void Feeds::define(const Definition& definition) {
  growTo(size_t{definition.id} + 1);
  feeds_[definition.id].name = definition.name;
  feeds_[definition.id].inSys = !definition.flag.empty();
}

void Feeds::cover(ConstBits sites) {
  if (!sites.empty()) growTo((64 * sites.size()) - static_cast<size_t>(std::countl_zero(sites.back())));
}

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

uint64_t Feeds::acknowledge(const Acknowledgement& acknowledgement) {
  const auto site = static_cast<uint32_t>(acknowledgement.site);
  growTo(size_t{site} + 1);
  Feed& feed = feeds_[site];
  uint64_t count = 0;
  history_.forEach(feed.settled.nextOutside(acknowledgement.from), acknowledgement.to, [&](const Found& found) {
    if (waiting(site, found)) {
      ++count;
      feed.counts.queuedBytes -= found->size;
    }
    return true;
  });
  feed.counts.queued -= count;
  feed.counts.sent += count;
  feed.settled.add(acknowledgement.from, acknowledgement.to);
  return count;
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
    writer.add(static_cast<uint32_t>(feed.settled.ranges().size()));
    for (const auto& [from, to] : feed.settled.ranges()) {
      writer.add(from);
      writer.add(to);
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
    for (auto count = reader.take<uint32_t>(); count > 0; --count) {
      const auto from = reader.take<uint64_t>();
      feed.settled.add(from, reader.take<uint64_t>());
    }
  }
}

}  // namespace tidings
