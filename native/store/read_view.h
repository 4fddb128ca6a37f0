// Questions to the catalog. A view exists only during a call to the store, and nothing changes while it does.
// What it hands out is good only that long.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace tidings {

class Store;

class ReadView {
 public:
  ReadView(const ReadView&) = delete;
  ReadView& operator=(const ReadView&) = delete;

  [[nodiscard]] Found find(const Hash128& id) const { return catalog_.history.find(id); }
  [[nodiscard]] Found at(uint64_t sequence) const { return catalog_.history.at(sequence); }
  // A hint that find() will soon be asked for this ID.
  [[gnu::always_inline]] void prefetch(const Hash128& id) const { catalog_.history.ids().prefetch(id); }
  [[nodiscard]] uint64_t rememberedIds() const { return catalog_.history.ids().size(); }
  [[nodiscard]] const EarlyKeys& earlyKeys() const { return catalog_.earlyKeys; }
  // Null if there is none. A copy of the pointer stays good.
  [[nodiscard]] const std::shared_ptr<const InnHistory>& innHistory() const { return catalog_.innHistory; }

  [[nodiscard]] const Groups& groups() const { return catalog_.groups; }

  // A feed is known by its site id, which counts from 0 and never changes.
  [[nodiscard]] uint32_t feedCount() const { return static_cast<uint32_t>(catalog_.feeds.all().size()); }
  [[nodiscard]] std::optional<uint32_t> findFeed(std::string_view name) const { return catalog_.feeds.find(name); }
  // For its counts, ask countsOf().
  [[nodiscard]] const Feed& feed(uint32_t site) const { return catalog_.feeds.all()[site]; }
  [[nodiscard]] FeedCounts countsOf(uint32_t site) const { return catalog_.talliedFeeds().all()[site].counts; }
  [[nodiscard]] Found oldestQueued(uint32_t site) const { return catalog_.talliedFeeds().oldest(site); }
  [[nodiscard]] bool isQueued(uint32_t site, const Found& found) const { return catalog_.feeds.waiting(site, found); }
  [[nodiscard]] bool isQueuedAnywhere(const Found& found) const { return catalog_.feeds.waitingAnywhere(found); }

  [[nodiscard]] uint32_t sysRevision() const { return catalog_.feeds.revision; }
  [[nodiscard]] uint32_t activeRevision() const { return catalog_.groups.revision; }
  [[nodiscard]] const Totals& totals() const { return catalog_.totals; }
  [[nodiscard]] Amount live() const { return catalog_.live; }
  [[nodiscard]] Amount held() const { return catalog_.held; }
  [[nodiscard]] const std::vector<std::string>& problems() const { return catalog_.problems; }

 private:
  friend class Store;
  friend class Transaction;

  explicit ReadView(Catalog& catalog) : catalog_(catalog) {}
  ~ReadView() = default;

  Catalog& catalog_;
};

}  // namespace tidings
