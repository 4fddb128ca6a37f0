// Expire against a plain model of its rules, on seeded sites; and over sixty days.
#include <gtest/gtest.h>

#include "support/heap.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

constexpr double kForever = 1e18;
constexpr std::array<const char*, 5> kModelGroups = {"a.one", "a.mod", "b.one", "b.mod", "c.one"};

// Times are in days. All are multiples of a quarter, so that ages fall exactly on the limits.
class ExpiryModel {
 public:
  explicit ExpiryModel(unsigned seed) : random_(seed) {
    site_.options.store.segmentBytes = 8192;
    site_.options.live.holdMs = 6 * kMsPerDay;
    site_.setActive("a.one 0 1 y\na.mod 0 1 m\nb.one 0 1 y\nb.mod 0 1 m\nc.one 0 1 y\n");
    site_.setSys("north:a/all");
    inventExplist();
  }

  void act() {
    const size_t choice = below(20);
    if (choice < 10) offer();
    if (choice >= 10 && choice < 14) site_.setDay(today_ += days(2));
    if (choice == 14) below(2) == 0 ? inventExplist() : drain();
    if (choice == 15) site_.crash();
    if (choice > 15) expireAndCompare();
  }

 private:
  struct Rule {
    std::string hierarchy;
    char moderation;
    double min, usual, max;
  };
  struct Remembered {
    double arrival, date;
    std::optional<double> expires;
    std::set<std::string> groups;
    bool queued, stored;
  };

  size_t below(size_t limit) { return random_() % limit; }
  double days(size_t most) { return static_cast<double>(below((4 * most) + 1)) / 4; }

  Rule inventTimes(const Rule& bounds, std::string& text) {
    std::array<double, 3> times = {days(5), days(5), below(4) == 0 ? kForever : days(8)};
    std::ranges::sort(times);
    const size_t count = 1 + below(3);
    for (size_t i = 3 - count; i < 3; ++i) {
      text += (times.at(i) == kForever ? "never" : std::to_string(times.at(i))) + (i < 2 ? "-" : " -\n");
    }
    if (count == 3) return {"", 'x', times[0], times[1], times[2]};
    if (count == 2) return {"", 'x', std::min(bounds.min, times[1]), times[1], times[2]};
    return {"", 'x', std::min(bounds.min, times[2]), times[2], std::max(bounds.max, times[2])};
  }

  void inventExplist() {
    remember_ = below(3) == 0 ? kForever : 2 + days(8);
    std::string text = remember_ == kForever ? "" : "/expired/ x " + std::to_string(remember_) + " -\n";
    Rule bounds{"", 'x', 0, 0, kForever};
    rules_.clear();
    for (size_t lines = 1 + below(4); lines > 0; --lines) {
      if (below(3) == 0) bounds = inventTimes(bounds, text += "/bounds/ x ");
      const std::string hierarchy = std::array{"a", "b", "all"}.at(below(3));
      const char moderation = std::string_view("muxx").at(below(4));
      rules_.push_back(inventTimes(bounds, text += hierarchy + " " + moderation + " "));
      rules_.back().hierarchy = hierarchy;
      rules_.back().moderation = moderation;
    }
    site_.setExplist(text);
  }

  void offer() {
    const uint64_t number = below(4) == 0 ? 1 + below(next_) : next_++;
    Remembered one{today_,       today_ + 1 - days(4),
                   std::nullopt, {kModelGroups.at(below(5)), kModelGroups.at(below(5))},
                   false,        true};
    one.queued = one.groups.begin()->starts_with("a");
    if (below(2) == 0) one.expires = today_ - 1 + days(9);
    const std::string headers = "Approved: x\n" + (one.expires ? "Expires: " + dateOn(*one.expires) + "\n" : "");
    const std::string text =
        article(number, *one.groups.begin() + "," + *one.groups.rbegin(), headers, std::string(below(900), 'x'));
    std::string expected = today_ - one.date > remember_ || one.date <= forgottenDate_ ? "too-old" : "accepted";
    if (history_.contains(number)) expected = "duplicate";
    EXPECT_TRUE(site_.offer(datedOn(one.date, text)).starts_with(expected)) << expected;
    if (expected == "accepted") history_[number] = one;
  }

  void drain() {
    const auto [batch, cursor] = site_.pull("north");
    for (auto& [number, one] : history_) {
      EXPECT_EQ(mentions(batch, idOf(number)), one.queued && one.stored);
      one.queued = false;
    }
    if (!cursor.empty()) acknowledge(site_.store(), "north", cursor);
  }

  [[nodiscard]] bool isDue(const std::string& group, const Remembered& one, double now) const {
    for (const Rule& rule : rules_) {
      if (rule.hierarchy != "all" && !group.starts_with(rule.hierarchy)) continue;
      if (rule.moderation != 'x' && (rule.moderation == 'm') != group.ends_with("mod")) continue;
      const double age = now - one.arrival;
      if (age <= rule.min || age >= rule.max) return age > rule.min;
      return one.expires ? now >= *one.expires : age > rule.usual;
    }
    return false;
  }

  ExpireReport expireModel(double now) {
    ExpireReport counts;
    for (auto& item : history_) {
      Remembered& one = item.second;
      const auto gone = std::erase_if(one.groups, [&](const std::string& group) { return isDue(group, one, now); });
      counts.expired += gone > 0 && one.groups.empty() ? 1 : 0;
      counts.kept += one.groups.empty() ? 0 : 1;
      counts.keptLinks += one.groups.size();
      if (!one.groups.empty() || !one.stored) continue;
      one.stored = one.queued && now - one.arrival < 6;
      counts.held.articles += one.stored ? 1 : 0;
      counts.dropped += one.queued && !one.stored ? 1 : 0;
    }
    counts.forgotten = std::erase_if(history_, [this](const auto& item) {
      const Remembered& one = item.second;
      const bool forgotten = !one.stored && today_ - std::max(one.arrival, one.date) > remember_;
      if (forgotten) forgottenDate_ = std::max(forgottenDate_, one.date);
      return forgotten;
    });
    return counts;
  }

  void expireAndCompare() {
    const double now = today_ + (below(4) == 0 ? days(4) : 0);
    const int64_t nowMs = ScratchSite::kStart + static_cast<int64_t>(now * kMsPerDay);
    const auto counts = [](const ExpireReport& r) {
      return std::tuple(r.expired, r.kept, r.keptLinks, r.held.articles, r.dropped, r.forgotten);
    };
    const ExpireReport preview = site_.expire({.dryRun = true, .nowMs = nowMs});
    const ExpireReport real = site_.expire({.nowMs = nowMs});
    EXPECT_EQ(counts(real), counts(expireModel(now)));
    EXPECT_EQ(std::pair(counts(preview), preview.freedBytes), std::pair(counts(real), real.freedBytes));
    const SiteStatus status = site_.running().status();
    EXPECT_EQ(status.remembered, history_.size());
    EXPECT_LE(site_.logBytes(), ((status.live.bytes + status.held.bytes) * 13 / 10) + 8192);
    for (const auto& [number, one] : history_)
      EXPECT_EQ(mentions(site_.fetch(number), idOf(number)), !one.groups.empty());
  }

  std::mt19937 random_;
  ScratchSite site_;
  std::vector<Rule> rules_;
  std::map<uint64_t, Remembered> history_;
  double today_ = 0;
  double remember_ = kForever;
  double forgottenDate_ = -kForever;
  uint64_t next_ = 1;
};

TEST(ExpireProperty, AgreesWithAPlainModel) {
  for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    ExpiryModel model(seed);
    for (int step = 0; step < 200 && !HasFailure(); ++step) model.act();
  }
}

TEST(SixtyDays, OfSteadyIntakeLevelOffOnDiskAndInMemory) {
  constexpr uint64_t kDaily = 2000;
  ScratchSite site;
  site.options.store.segmentBytes = 1 << 20;
  site.setSys("idle:all/all");
  site.setExplist("/expired/ x 14 -\nall x 7 -");
  std::vector<uint64_t> disk;
  std::vector<uint64_t> heap;  // which holds the simulated disk too
  for (uint64_t day = 0; day < 60; ++day) {
    std::vector<std::string> articles;
    for (uint64_t n = day * kDaily; n < (day + 1) * kDaily; ++n)
      articles.push_back(datedOn(static_cast<double>(day), article(n, "g.n" + std::to_string(n % 50))));
    site.setDay(static_cast<double>(day));
    site.upload(batchOf(articles));
    EXPECT_EQ(site.expireOn(static_cast<double>(day) + 0.5).kept, std::min<uint64_t>(day + 1, 7) * kDaily);
    disk.push_back(site.disk.bytesUnder("/store"));
    heap.push_back(heapBytes() - site.store().statistics().spareBytes);
  }
  EXPECT_EQ(site.running().status().remembered, 14 * kDaily);
  for (const std::vector<uint64_t>& daily : {disk, heap}) {
    const auto peak = [&daily](size_t from) { return std::ranges::max(std::span(daily).subspan(from, 20)); };
    EXPECT_GT(peak(20), daily[0]);
    EXPECT_LE(peak(40), peak(20) + (peak(20) / 50));
  }
}

}  // namespace
}  // namespace tidings
