// The real core on a simulated disk, with a clock that the test moves.
#pragma once

#include <atomic>
#include <optional>

#include "addon/running_site.h"
#include "feed/batch_writer.h"
#include "query/news_log.h"
#include "query/trace.h"
#include "site/policy.h"
#include "support/samples.h"
#include "support/simulated_disk.h"

namespace tidings {

class ScratchSite {
 public:
  static constexpr int64_t kStart = 1'577'836'800'000;  // the Date of every sample article

  ScratchSite() {
    options.folder = "/store";
    options.archive = "/archive";
    options.live.site = "here.example";
    options.clock = [this] { return nowMs + leapMs; };
    options.clockOptions.uptime = [this] { return nowMs.load(); };
  }

  // Opens the store if it is not open.
  RunningSite& running() {
    if (!running_) {
      running_ = std::make_unique<RunningSite>(disk, options);
      if (!sys_.empty()) running_->policy.applySys(sys_, sysRevision_);
      running_->policy.applyExplist(explist_);
    }
    return *running_;
  }

  Store& store() { return running().store; }
  Policy& policy() { return running().policy; }
  NewsLog newsLog() { return {store(), policy(), running().events.refusals}; }
  Trace trace(const std::string& id, const std::string& sys) {
    return tidings::trace(store(), running().events, id, sys);
  }

  [[nodiscard]] bool isOpen() const { return running_ != nullptr; }

  void crash(SimulatedDisk::Loss loss = SimulatedDisk::Loss::everything, unsigned seed = 0) {
    running_.reset();
    disk.restart(loss, seed);
  }

  void closeCleanly() {
    running().close();
    running_.reset();
  }

  void setSys(const std::string& text) {
    Policy& opened = policy();
    opened.applySys(sys_ = text, sysRevision_ = ++revision_);
  }
  void setActive(const std::string& text) { policy().applyActive(text, ++revision_); }
  void setExplist(const std::string& text) {
    policy().applyExplist(text);
    explist_ = text;
  }

  void setDay(double day) { nowMs = kStart + static_cast<int64_t>(day * kMsPerDay); }

  // Throws if the run stops early.
  ExpireReport expire(const ExpireRequest& request = {}) {
    Stopwatch watch(Stage::scan);
    ExpireReport report = running().expirer.run(request, watch);
    if (!report.failure.empty()) throw TryLater(report.failure);
    return report;
  }

  ExpireReport expireOn(double day) {
    setDay(day);
    return expire();
  }

  uint64_t logBytes() { return disk.bytesUnder("/store/log"); }

  // A line for each article: its verdict, then its links and "> sites" or the detail in brackets.
  std::vector<std::string> upload(const std::string& batch, const Origin& origin = {1, "test", "", true}) {
    std::vector<std::string> lines;
    const auto show = [&lines](const Outcome& outcome) {
      std::string line(nameOf(outcome.verdict));
      for (const std::string& link : outcome.links) line += " " + link;
      if (!outcome.sites.empty()) line += " >";
      for (const std::string_view site : outcome.sites) line += " " + std::string(site);
      lines.push_back(outcome.detail.empty() ? line : line + " (" + std::string(outcome.detail) + ")");
    };
    StringSource source(batch);
    Stopwatch watch(Stage::input);
    running().intake.upload(source, origin, {true, show, nullptr}, watch);
    return lines;
  }

  std::string offer(const std::string& text, const Origin& origin = {1, "test", "", true}) {
    return upload(framed(text), origin).at(0);
  }

  // The batch and its cursor.
  std::pair<std::string, std::string> pull(const std::string& site, uint64_t maxBytes = UINT64_MAX) {
    Stopwatch watch(Stage::route);
    BatchWriter writer(store(), planBatch(store(), site, maxBytes).value_or(BatchPlan{}), Packing::none, watch);
    std::string batch;
    std::string piece(1000, '\0');
    while (const size_t count = writer.read(piece)) batch.append(piece, 0, count);
    return {batch, writer.plan().cursor};
  }

  FeedCounts feed(const std::string& site) {
    for (const FeedStatus& status : listFeeds(store(), policy())) {
      if (status.site == site) return status.counts;
    }
    throw std::runtime_error("no feed for " + site);
  }

  // The stored bytes, or "gone" or "unknown".
  std::string fetch(uint64_t number) {
    const Fetched fetched = fetchArticle(store(), idOf(number));
    if (fetched.status == Fetched::Status::found) return fetched.bytes;
    return fetched.status == Fetched::Status::gone ? "gone" : "unknown";
  }

  // "low-high count"
  std::string marks(const std::string& name) {
    const auto group = describeGroup(store(), name);
    if (!group) return "absent";
    return std::to_string(group->low) + "-" + std::to_string(group->high) + " " + std::to_string(group->count);
  }

  SimulatedDisk disk;
  SiteOptions options;
  std::atomic<int64_t> nowMs = kStart;
  std::atomic<int64_t> leapMs = 0;  // by which the clock is wrong

 private:
  std::unique_ptr<RunningSite> running_;
  std::string sys_;
  std::string explist_;
  uint32_t sysRevision_ = 0;
  uint32_t revision_ = 0;
};

// A sample article as the scratch site stores it.
inline std::string stored(const std::string& text, const std::string& links) {
  return "Xref: here.example " + links + "\n" + replaced(text, "Path: ", "Path: here.example!");
}

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace tidings
