#include "batch/unbatcher.h"

#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

using Events = std::vector<std::string>;

// Articles are copied only at flush(), which shows that their bytes stay good until then.
struct Recorder final : BatchSink {
  void article(std::string_view bytes, bool salvaged) override {
    held.emplace_back(events.size(), bytes);
    events.emplace_back(salvaged ? "salvaged " : "");
  }
  void oversize(std::string_view id, uint64_t /*size*/) override { events.push_back("too big " + std::string(id)); }
  void damage(Damage damage) override {
    events.push_back("damage at " + std::to_string(damage.offset) + (damage.id.empty() ? "" : " " + damage.id));
    causes += damage.cause + "\n";
  }
  void flush() override {
    for (const auto& [index, bytes] : held) events[index] += bytes;
    held.clear();
  }

  Events events;
  std::string causes;
  std::vector<std::pair<size_t, std::string_view>> held;
};

Recorder record(StringSource source, const Limits& limits = {}) {
  SimulatedDisk disk;
  Recorder recorder;
  Stopwatch watch(Stage::parse);
  unbatch(source, recorder, {&disk, ""}, limits, watch);
  return recorder;
}

Events read(const std::string& input, const Limits& limits = {}) { return record(StringSource(input), limits).events; }
std::string causes(const std::string& input, const Limits& limits = {}) {
  return record(StringSource(input), limits).causes;
}
std::string crlf(const std::string& text) { return replaced(text, "\n", "\r\n"); }
std::string miscounted(const std::string& text, int by) {
  return "#! rnews " + std::to_string(static_cast<int64_t>(text.size()) + by) + "\n" + text;
}
std::string damageAt(size_t offset, uint64_t number) {
  return "damage at " + std::to_string(offset) + " " + idOf(number);
}

const std::string kA = article(1);
const std::string kB = article(2);
const std::string kC = article(3);

TEST(Unbatcher, ReadsSoundInputInEveryForgivenForm) {
  const Events both = {kA, kB};
  const std::string batch = batchOf(both);
  EXPECT_EQ(read(batch), both);
  EXPECT_EQ(read("\xEF\xBB\xBF\n\r\n" + batch), both);
  EXPECT_EQ(read(framed(kA) + "\n \n" + framed(kB) + "\n\x1A"), both);
  EXPECT_EQ(read(replaced(batch, "#! rnews ", "#!rnews\t")), both);
  EXPECT_EQ(read(replaced(batch, "\nPath", " from somewhere\nPath")), both);
  EXPECT_EQ(read(framed(kA) + "#! rnews 0\n" + framed(kB)), both);
  EXPECT_EQ(read(crlf(batch)), both);
  EXPECT_EQ(read(batchOf({crlf(kA), crlf(kB)})), both);
  EXPECT_EQ(read(kA), Events{kA});
  EXPECT_EQ(read(crlf(kA)), Events{kA});
  EXPECT_EQ(read(""), Events{});
  EXPECT_EQ(read("\n\n"), Events{});
}

TEST(Unbatcher, KeepsEveryByteOfAnArticleThatIsNotInCrlf) {
  const std::string odd = article(1, "a.b", "", std::string("cr\r\nnul\0\n#! rnews 5\nno end", 26));
  EXPECT_EQ(read(batchOf({odd, kB})), (Events{odd, kB}));
}

TEST(Unbatcher, KeepsTheTrailingBlankLinesOfACrlfArticle) {
  const std::string airy = article(1, "a.b", "", "text" + std::string(40, '\n'));
  EXPECT_EQ(read(crlf(batchOf({airy, kB}))), (Events{airy, kB}));
  EXPECT_EQ(read(framed(crlf(airy)) + "\r\n" + framed(crlf(kB))), (Events{airy, kB}));
}

TEST(Unbatcher, SeesThroughEveryWrapper) {
  const Events both = {kA, kB};
  const std::string batch = batchOf(both);
  for (const std::string line : {"", "#! cunbatch\n", "#! gunbatch\r\n", "#! bunbatch\n"}) {
    EXPECT_EQ(read(line + gzipped(batch)), both);
    EXPECT_EQ(read(line + compressed(batch)), both);
  }
  EXPECT_EQ(read(gzipped(batch.substr(0, 50)) + gzipped(batch.substr(50)) + std::string(100, '\0')), both);
  EXPECT_EQ(read(gzipped("#! cunbatch\n" + compressed(batch))), both);
  EXPECT_EQ(read(gzipped(kA)), Events{kA});
  EXPECT_TRUE(mentions(causes(gzipped(gzipped(gzipped(batch)))), "max-wrapper-depth"));
}

TEST(Unbatcher, NamesWhatItCannotRead) {
  std::string tar(512, '\0');
  tar.replace(0, 5, "batch").replace(257, 5, "ustar");
  const std::vector<std::pair<std::string, const char*>> cases = {{"PK\3\4", "zip"},
                                                                  {gzipped(tar + framed(kA)), "tar"},
                                                                  {"#! c7unbatch\nabc", "c7unbatch"},
                                                                  {"From 123\n" + kA, "mbox"},
                                                                  {"<html>", "HTML"},
                                                                  {"\xFF\xFE#", "UTF-16"},
                                                                  {"hello there\n", "other text: \"hello there\""},
                                                                  {"\1\2\3", "binary"}};
  for (const auto& [input, name] : cases) {
    EXPECT_EQ(read(input), Events{"damage at 0"}) << name;
    EXPECT_TRUE(mentions(causes(input), name)) << causes(input);
  }
}

TEST(Unbatcher, TakesEverySoundArticleAroundAWrongCount) {
  const size_t second = framed(kA).size();
  EXPECT_EQ(read(framed(kA) + miscounted(kB, -5) + framed(kC)), (Events{kA, damageAt(second, 2), kC}));
  for (const int tooMany : {5, 40, 99'999'999}) {
    EXPECT_EQ(read(framed(kA) + miscounted(kB, tooMany) + framed(kC)),
              (Events{kA, damageAt(second, 2), "salvaged " + kC}));
  }
  EXPECT_EQ(read(miscounted(kA, -5) + miscounted(kB, -5) + framed(kC)),
            (Events{damageAt(0, 1), damageAt(second, 2), kC}));
  EXPECT_EQ(read("lost start\n" + framed(kB)), (Events{"damage at 0", kB}));
}

TEST(Unbatcher, ResumesInMidLine) {
  const std::string stump = framed(kA).substr(0, framed(kA).size() - 4);
  EXPECT_EQ(read(stump + framed(kB) + framed(kC)), (Events{damageAt(0, 1), "salvaged " + kB, kC}));
}

TEST(Unbatcher, NeverYieldsPartOfAnArticleWhereverTheInputIsCut) {
  const std::string plain = batchOf({kA, kB, kC});
  for (const std::string& whole : {plain, gzipped(plain), compressed(plain)}) {
    for (size_t length = 3; length < whole.size(); ++length) {
      Events events = read(whole.substr(0, length));
      const bool reported = !events.empty() && events.back().starts_with("damage");
      if (reported) events.pop_back();
      Events expected = {kA, kB, kC};
      expected.resize(std::min<size_t>(events.size(), 3));
      ASSERT_EQ(events, expected) << length;
      if (whole == plain) {
        EXPECT_EQ(events.size(), length / framed(kA).size());
        EXPECT_EQ(reported, length % framed(kA).size() != 0);
      } else if (whole[1] == '\x8B') {
        EXPECT_TRUE(reported) << length;
      }
    }
  }
}

TEST(Unbatcher, DoesNotMistakeACutCrlfArticleForAShorterOne) {
  const std::string batch = crlf(batchOf({kA, kB}));
  for (size_t length = batch.size() - 20; length < batch.size(); ++length) {
    const Events events = read(batch.substr(0, length));
    ASSERT_EQ(events.size(), 2U);
    EXPECT_TRUE(events[1].starts_with("damage")) << length;
  }
}

TEST(Unbatcher, RefusesABareArticleFromAStreamKnownToBeCut) {
  const std::string packed = gzipped(kA);
  EXPECT_EQ(read(packed.substr(0, packed.size() - 4)), Events{damageAt(0, 1)});
  StringSource broken(kA);
  broken.howItEnds = {"the upload broke off", true};
  EXPECT_EQ(record(broken).events, Events{damageAt(0, 1)});
}

TEST(Unbatcher, YieldsNothingFromAMemberThatFailsItsChecksum) {
  std::string bad = gzipped(framed(kB));
  bad[bad.size() - 6] ^= 1;
  EXPECT_EQ(read(bad), Events{"damage at 0"});
  EXPECT_EQ(read(gzipped(framed(kA)) + bad + gzipped(framed(kC))),
            (Events{kA, "damage at " + std::to_string(framed(kA).size()), kC}));
  std::string large = gzipped(batchOf(Events(30, article(2, "a.b", "", std::string(100'000, 'x')))));
  large[large.size() - 6] ^= 1;
  EXPECT_EQ(read(large), Events{"damage at 0"});
}

TEST(Unbatcher, GoesOnAfterAnArticleThatIsTooBig) {
  const Limits limits{.articleBytes = 1024};
  for (const size_t size : {size_t{1024}, size_t{3'000'000}}) {
    const std::string big = article(2, "a.b", "", framed(kC) + framed(kC) + std::string(size, 'x'));
    EXPECT_EQ(read(batchOf({kA, big, kC}), limits), (Events{kA, "too big " + idOf(2), kC}));
    EXPECT_EQ(read(crlf(batchOf({kA, big, kC})), limits), (Events{kA, "too big " + idOf(2), kC}));
    EXPECT_EQ(read(big, limits), Events{"too big " + idOf(2)});
  }
}

TEST(Unbatcher, NamesTheLimitThatAnUploadPasses) {
  const std::string batch = batchOf(Events(20, kA));
  EXPECT_TRUE(mentions(causes(batch, {.uploadBytes = 1024}), "max-upload-bytes"));
  EXPECT_TRUE(mentions(causes(gzipped(batch), {.uploadBytes = 1024}), "max-upload-bytes"));
  EXPECT_EQ(read(batch, {.uploadBytes = batch.size()}), Events(20, kA));
}

std::string randomInput(std::mt19937& random) {
  std::string input;
  for (auto count = random() % 8; count > 0; --count) {
    const std::string quoted = random() % 4 == 0 ? framed(kB) : "";
    const std::string text =
        article(count, "a.b", "", quoted + std::string(random() % (random() % 20 == 0 ? 99999 : 900), 'x') + "\n");
    const std::array<std::string, 8> forms = {framed(text),
                                              framed(text) + "\n",
                                              crlf(framed(text)),
                                              framed(crlf(text)),
                                              miscounted(text, static_cast<int>(random() % 300) - 100),
                                              miscounted(text, 500'000),
                                              framed(text).substr(0, random() % text.size()),
                                              text};
    input += forms.at(random() % 2 == 0 ? 0 : random() % forms.size());
  }
  const size_t half = random() % (input.size() + 1);
  if (random() % 3 == 0)
    input = gzipped(input.substr(0, half)) + (random() % 2 == 0 ? gzipped : compressed)(input.substr(half));
  if (!input.empty() && random() % 4 == 0) input[random() % input.size()] ^= 4;
  return random() % 5 == 0 ? input.substr(0, random() % (input.size() + 1)) : input;
}

TEST(Unbatcher, GivesTheSameOutcomeWhereverTheChunksFall) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const std::string input = randomInput(random);
    const Limits limits{.articleBytes = seed % 2 == 0 ? size_t{1024} : size_t{1} << 20};
    const Recorder atOnce = record(StringSource(input), limits);
    for (const size_t most : {size_t{1}, size_t{20}, size_t{3000}}) {
      StringSource source(input);
      source.nextChunk = [&] { return 1 + (random() % most); };
      const Recorder chunked = record(source, limits);
      ASSERT_EQ(chunked.events, atOnce.events) << "seed " << seed;
      ASSERT_EQ(chunked.causes, atOnce.causes) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace tidings
