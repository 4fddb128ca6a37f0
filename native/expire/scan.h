// Goes through history, oldest first, and marks what
// goes. It opens an article only to archive it. A dry run does the same sums and marks nothing.
#pragma once

#include <functional>
#include <map>

#include "expire/archive.h"
#include "expire/expire.h"
#include "expire/terms.h"
#include "store/cursor.h"

namespace tidings {

class Scan {
 public:
  struct Step {
    uint64_t done;
    uint64_t total;
    bool checkpointDue;  // after every few hundred thousand changes, so that their memory can be given back
  };

  struct Eviction {
    uint64_t bytes = 0;                  // of the disk
    bool forDisk = false;                // it is the volume that is short, and not the cap
    std::map<uint32_t, double> weights;  // of compressed segments: what each byte of a record takes of the disk
  };

  // It may throw to end the scan.
  using AfterStep = std::function<void(const Step&)>;

  Scan(Store& store, const Settings& settings, const Policy& policy, Archive& archive, const ExpireRequest& request,
       ExpireReport& report, Stopwatch& watch, const OnDeparture& onDeparture);

  void expire(const AfterStep& afterStep);
  // After expire(): removes the oldest articles that are not inside a min or a grace, until they make up its bytes.
  void evict(const Eviction& eviction, const AfterStep& afterStep);
  // Fills in the report's groups and lines.
  void itemise();

  // So far: the bytes of records that are no longer needed, and those that the archive took of the store's volume.
  [[nodiscard]] const std::map<uint32_t, uint64_t>& freedBySegment() const { return freedBySegment_; }
  [[nodiscard]] uint64_t takenFromDisk() const { return report_.archiveSharesDisk ? report_.archivedBytes : 0; }

 private:
  Terms termsInForce();
  void sweep(const AfterStep& afterStep);
  void step(Cursor& cursor);
  void unlinkArchived();
  void visit(const ReadView& view, const Found& found);
  void visitToEvict(const ReadView& view, const Found& found);
  [[nodiscard]] bool isDue(const Found& found, const Link& link) const;
  [[nodiscard]] bool hasGone(const Found& found, const Link& link) const;
  [[nodiscard]] bool mayBeHeld(const Found& found) const { return ageOf(found) < holdMs_; }
  [[nodiscard]] int64_t diskBytesOf(const Found& found) const;
  size_t findDue(const Found& found);
  bool askForCopies(const Found& found);
  void unlinkDue(const ReadView& view, const Found& found, size_t links);
  bool holdOrDrop(const ReadView& view, const Found& found, bool leftGroups);
  void forgetIfOld(const Found& found);
  void commit(Transaction& transaction);
  [[nodiscard]] int64_t ageOf(const Found& found) const { return nowMs_ - (int64_t{found->arrival} * 1000); }

  Store& store_;
  const Policy& policy_;
  const ExpireRequest& request_;
  ExpireReport& report_;
  Stopwatch& watch_;
  Archive& archive_;
  const OnDeparture& onDeparture_;
  const int64_t holdMs_;
  const ClockReading clock_;
  const int64_t nowMs_;  // of expiry; eviction goes by the real clock
  const Grace grace_;
  const uint64_t end_;        // articles that come during the run are left alone
  std::vector<Loss> losses_;  // by group
  Terms terms_;

  bool evicting_ = false;
  int64_t toEvict_ = 0;
  std::map<uint32_t, double> weights_;
  bool archivingGainsNothing_ = false;
  std::vector<Link> due_;  // of the entry in hand
  std::vector<Copy> copies_;
  std::vector<Mark> marks_;
  std::map<uint32_t, uint64_t> freedBySegment_;
  uint64_t changedPage_ = UINT64_MAX;
  size_t changedPages_ = 0;
};

}  // namespace tidings
