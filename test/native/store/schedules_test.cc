// Seeded lives of a site, with power cuts, crashes, failed calls and a full disk at any step, held against a plain
// model. SCHEDULES says how many.
#include <gtest/gtest.h>

#include <cstdlib>

#include "article/cancel_lock.h"
#include "store/check.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

struct Fate {
  enum class Life : uint8_t { absent, live, gone };
  Life life = Life::absent;
  bool queued = false;
};
using Life = Fate::Life;
using Model = std::map<uint64_t, Fate>;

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
    for (int deed = 0; deed < 24; ++deed) {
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

  bool attempt(const std::function<void()>& deed) {
    try {
      deed();
      before_ = after_;
      return true;
    } catch (const TryLater&) {
      ++faults;
      recover();
      return false;
    }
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
    const uint64_t choice = below(16);
    if (choice < 7) upload();
    if (choice == 7 || choice == 8) pull();
    if (choice == 9 || choice == 10) expire();
    if (choice == 11) remove();
    if (choice == 12) site_.store().checkpoint();
    if (choice == 13) site_.closeCleanly();
    if (choice > 13) throw TryLater("a crash while idle");
  }

  void upload() {
    std::vector<std::string> texts;
    std::vector<std::string> verdicts;
    const uint64_t first = next_ - below(std::min<uint64_t>(next_ - 10, 4));
    const uint64_t end = first + 1 + below(6);
    for (uint64_t number = first; number < end; ++number) {
      texts.push_back(textOfArticle(number));
      verdicts.emplace_back(after_[number].life == Life::absent ? "accepted" : "duplicate");
      if (after_[number].life == Life::absent) after_[number] = {Life::live, true};
    }
    next_ = std::max(next_, end);
    for (auto& [number, fate] : after_) {
      if (isCancelled(after_, number) && fate.life != Life::absent) fate = {Life::gone, false};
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
           cancel->second.life != Life::absent;
  }

  void pull() {
    const auto [batch, cursor] = site_.pull("north", 1 + below(5000));
    for (auto& [number, fate] : after_) {
      if (mentions(batch, bodyOf(number))) demand(std::exchange(fate.queued, false), number, "was handed out again");
    }
    if (!batch.empty()) acknowledge(site_.store(), "north", cursor);
  }

  void expire() {
    for (auto& [number, fate] : after_) {
      if (fate.life == Life::live && !lasts(number)) fate.life = Life::gone;
    }
    site_.expireOn(day_ += 0.5);
    erased_ = removed_;
  }

  void remove() {
    const uint64_t number = next_ - 1 - below(8);
    if (after_[number].life != Life::live) return;
    after_[number] = {Life::gone, false};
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
      Fate& fate = seen[number] = {bytes == "gone" ? Life::gone : Life::live, mentions(queue, bodyOf(number))};
      if (bytes == "unknown") fate.life = Life::absent;
      const auto is = [&fate](const Fate& other) { return fate.life == other.life && fate.queued == other.queued; };
      demand(is(before_[number]) || is(hoped), number,
             "is " + bytes.substr(0, 7) + (fate.queued ? ", and queued" : ""));
      demand(!fate.queued || mentions(queue, textOfArticle(number).substr(6)), number, "is not whole in its feed");
      if (fate.life == Life::live) checkStored(number, bytes);
    }
    for (const auto& [number, fate] : seen)
      demand(fate.life != Life::live || !isCancelled(seen, number), number, "outlived its cancel");
    for (const auto& [name, bytes] : site_.disk.filesUnder("/store/log")) {
      for (const uint64_t number : erased_) demand(!mentions(bytes, bodyOf(number)), number, "is still on the disk");
    }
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
  Model before_;  // the deed under way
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
