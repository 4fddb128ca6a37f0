// Seeded runs of a site, with power cuts, crashes, failed calls and a full disk at any step, and leaps of its clock,
// held against a plain model. SCHEDULES says how many.
#include <gtest/gtest.h>

#include <cstdlib>

#include "article/cancel_lock.h"
#include "store/check.h"
#include "support/compression.h"

namespace tidings {
namespace {

struct Expected {
  enum class Presence : uint8_t { absent, live, gone };
  Presence presence = Presence::absent;
  bool queued = false;
};
using Presence = Expected::Presence;
using Model = std::map<uint64_t, Expected>;

// Every fifth article cancels one that is sent a little before or after it.
bool isCancel(uint64_t number) { return number % 5 == 0; }
uint64_t victimOf(uint64_t cancel) { return cancel % 10 == 0 ? cancel - 7 : cancel + 7; }
bool lasts(uint64_t number) { return !isCancel(number) && number % 3 != 0; }
std::string bodyOf(uint64_t number) { return "[body " + std::to_string(number) + "]"; }

std::string textOfArticle(uint64_t number) {
  const std::string key = "sha1:" + std::to_string(isCancel(number) ? victimOf(number) : number);
  const std::string extra = isCancel(number)
                                ? "Control: cancel " + idOf(victimOf(number)) + "\nCancel-Key: " + key + "\n"
                                : "Cancel-Lock: " + lockFor(key) + "\n";
  return article(number, std::array{"drop.g", "keep.g", "keep.g,drop.g"}.at(number % 3), extra,
                 bodyOf(number) + std::string(number * 137 % 1300, 'x'));
}

class Schedule {
 public:
  explicit Schedule(unsigned seed) : random_(seed) {
    site_.options.store.segmentBytes = 4096 << below(3);
    site_.options.store.checkpointBytes = below(2) == 0 ? 6000 : 1 << 20;
    site_.options.live.holdMs = 1000 * kMsPerDay;
  }

  // Throws at the first broken promise.
  void run() {
    if (below(2) == 0) armFault(25);
    while (!attempt([this] { begin(); })) {
    }
    for (int operation = 0; operation < 24; ++operation) {
      if (below(4) == 0) armFault(below(2) == 0 ? 6 : 40);
      attempt([this] { act(); });
    }
    site_.crash(SimulatedDisk::Loss::everything);
    observe();
    site_.closeCleanly();
    for (const Flaw& flaw : checkStore(site_.disk, "/store", false).flaws) demand(false, 0, flaw.cause);
  }

  unsigned faults = 0;

 private:
  uint64_t below(uint64_t bound) { return random_() % bound; }

  static void demand(bool kept, uint64_t number, const std::string& flaw) {
    if (!kept) throw std::logic_error(idOf(number) + " " + flaw);
  }

  void armFault(uint64_t within) {
    const uint64_t step = site_.disk.steps() + 1 + below(within);
    const uint64_t kind = below(4);
    if (kind == 0) site_.disk.failOnceAt(step);
    if (kind == 1) site_.disk.fillAt(step);
    if (kind > 1) site_.disk.cutPowerAt(step);
  }

  void crash() { site_.crash(static_cast<SimulatedDisk::Loss>(below(3)), static_cast<unsigned>(random_())); }

  bool attempt(const std::function<void()>& operation) {
    try {
      operation();
      putClockRight();
      before_ = after_;
      return true;
    } catch (const TryLater&) {
      ++faults;
      putClockRight();
      recover();
      return false;
    }
  }

  void putClockRight() {
    site_.leapMs = 0;
    site_.options.clockOptions.trustedMs = 0;
  }

  // The disk may come right while the store is still sound, and recovery may itself be cut short.
  void recover() {
    site_.disk.mend();
    if (!site_.isOpen() || !begun_ || below(2) == 0 || !usable()) {
      for (crash(); below(3) == 0; crash()) {
        armFault(12);
        usable();
      }
    }
    if (begun_) observe();
  }

  bool usable() {
    try {
      site_.store().awaitDurable();
      return site_.store().failure().empty();
    } catch (const TryLater&) {
      return false;
    }
  }

  void begin() {
    site_.setSys("north:all/all");
    site_.setExplist("keep x 9999 -\nall x 0.4 -");
    begun_ = true;
  }

  void act() {
    const uint64_t choice = below(21);
    if (choice < 7) upload();
    if (choice == 7 || choice == 8) pull();
    if (choice == 9 || choice == 10) expire();
    if (choice == 11) remove();
    if (choice == 12) site_.store().checkpoint();
    if (choice == 13) site_.closeCleanly();
    if (choice == 16 || choice == 17) expireWithWrongClock();
    if (choice == 18) site_.running().compactor.run({site_.nowMs.load(), 2});
    if (choice > 18) site_.running().compactor.run({});
    if (choice == 14 || choice == 15) throw TryLater("a crash while idle");
  }

  void upload() {
    std::vector<std::string> texts;
    std::vector<std::string> verdicts;
    const uint64_t first = next_ - below(std::min<uint64_t>(next_ - 10, 4));
    const uint64_t end = first + 1 + below(6);
    for (uint64_t number = first; number < end; ++number) {
      texts.push_back(textOfArticle(number));
      verdicts.emplace_back(after_[number].presence == Presence::absent ? "accepted" : "duplicate");
      if (after_[number].presence == Presence::absent) after_[number] = {Presence::live, true};
    }
    next_ = std::max(next_, end);
    for (auto& [number, expected] : after_) {
      if (isCancelled(after_, number) && expected.presence != Presence::absent) expected = {Presence::gone, false};
    }
    const std::vector<std::string> lines = site_.upload(batchOf(texts));
    for (size_t i = 0; i < lines.size(); ++i) {
      demand(lines[i].starts_with(verdicts[i]), first + i, "was answered " + lines[i]);
      noteLinks(first + i, lines[i]);
    }
  }

  static bool isCancelled(const Model& model, uint64_t number) {
    const auto cancel = model.find(number % 10 == 3 ? number + 7 : number - 7);
    return cancel != model.end() && isCancel(cancel->first) && victimOf(cancel->first) == number &&
           cancel->second.presence != Presence::absent;
  }

  void pull() {
    const auto [batch, cursor] = site_.pull("north", 1 + below(5000));
    for (auto& [number, expected] : after_) {
      if (mentions(batch, bodyOf(number)))
        demand(std::exchange(expected.queued, false), number, "was handed out again");
    }
    if (!batch.empty()) acknowledge(site_.store(), "north", cursor);
  }

  void expire() {
    site_.setDay(day_ += 0.5);
    expireDueNow({});
  }

  void expireDueNow(const ExpireRequest& request) {
    for (auto& [number, expected] : after_) {
      if (expected.presence == Presence::live && !lasts(number)) expected.presence = Presence::gone;
    }
    site_.expire(request);
    erased_ = removed_;
  }

  // However long it is wrong, and through a restart, only what is truly due goes.
  void expireWithWrongClock() {
    site_.running();
    site_.setDay(day_ += 0.5);
    site_.options.clockOptions.trustedMs = site_.nowMs;
    site_.leapMs = static_cast<int64_t>(20'000 + below(1000)) * kMsPerDay;
    if (below(2) == 0) site_.closeCleanly();
    expireDueNow({.unattended = true});
    site_.leapMs = -static_cast<int64_t>(day_ + 2 + static_cast<double>(below(1000))) * kMsPerDay;
    bool deferred = false;
    try {
      site_.offer(textOfArticle(next_ + 100));
    } catch (const TryLater&) {
      deferred = true;
    }
    demand(deferred, next_ + 100, "was judged by a clock that is behind");
  }

  void remove() {
    const uint64_t number = next_ - 1 - below(8);
    if (after_[number].presence != Presence::live) return;
    after_[number] = {Presence::gone, false};
    demand(site_.running().expirer.remove(idOf(number), false), number, "could not be removed");
    removed_.insert(number);
  }

  void noteLinks(uint64_t number, std::string_view words) {
    for (auto word = takeWord(words); !word.empty(); word = takeWord(words)) {
      if (!mentions(word, ":") || word.ends_with(':')) continue;
      demand(owners_.try_emplace(std::string(word), number).first->second == number, number, "has another's number");
    }
  }

  // What was in doubt may have gone either way. Whichever is seen now is a promise from now on.
  void observe() {
    const std::string queue = site_.pull("north").first;
    Model seen;
    for (const auto& [number, hoped] : after_) {
      const std::string bytes = site_.fetch(number);
      Expected& expected =
          seen[number] = {bytes == "gone" ? Presence::gone : Presence::live, mentions(queue, bodyOf(number))};
      if (bytes == "unknown") expected.presence = Presence::absent;
      const auto is = [&expected](const Expected& other) {
        return expected.presence == other.presence && expected.queued == other.queued;
      };
      demand(is(before_[number]) || is(hoped), number,
             "is " + bytes.substr(0, 7) + (expected.queued ? ", and queued" : ""));
      demand(!expected.queued || mentions(queue, textOfArticle(number).substr(6)), number, "is not whole in its feed");
      if (expected.presence == Presence::live) checkStored(number, bytes);
    }
    for (const auto& [number, expected] : seen)
      demand(expected.presence != Presence::live || !isCancelled(seen, number), number, "outlived its cancel");
    const std::string log = erased_.empty() ? "" : everythingInLog(site_);
    for (const uint64_t number : erased_) demand(!mentions(log, bodyOf(number)), number, "is still on the disk");
    for (const std::string& problem : site_.store().read([](const ReadView& view) { return view.problems(); }))
      demand(false, 0, problem);
    before_ = after_ = seen;
  }

  void checkStored(uint64_t number, const std::string& bytes) {
    demand(bytes.ends_with(textOfArticle(number).substr(6)), number, "is not whole");
    demand(texts_.try_emplace(number, bytes).first->second == bytes, number, "has changed");
    noteLinks(number, bytes.substr(0, bytes.find('\n')));
    if (!lasts(number)) return;
    const uint64_t place = std::stoul(bytes.substr(bytes.find("keep.g:") + 7));
    demand(fetchArticle(site_.store(), "keep.g", place).bytes == bytes, number, "is not at its number");
  }

  std::mt19937 random_;
  ScratchSite site_;
  bool begun_ = false;
  uint64_t next_ = 11;
  double day_ = 0;
  Model before_;  // the operation under way
  Model after_;
  std::map<std::string, uint64_t> owners_;  // of each link
  std::map<uint64_t, std::string> texts_;
  std::set<uint64_t> removed_;
  std::set<uint64_t> erased_;  // removed, and an expire has finished since
};

TEST(Schedules, KeepEveryPromise) {
  const char* asked = std::getenv("SCHEDULES");  // NOLINT(concurrency-mt-unsafe): no other thread runs yet
  const auto count = static_cast<unsigned>(std::stoul(asked == nullptr ? "300" : asked));
  unsigned faults = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    Schedule schedule(seed);
    ASSERT_NO_THROW(schedule.run()) << "seed " << seed;
    faults += schedule.faults;
  }
  EXPECT_GT(faults, 3 * count);
}

}  // namespace
}  // namespace tidings
