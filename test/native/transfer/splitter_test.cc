#include "transfer/splitter.h"

#include <gtest/gtest.h>

#include <random>

#include "support/scratch_site.h"

namespace tidings {
namespace {

using Texts = std::vector<std::string>;

struct Split final : SplitSink {
  void found(FoundArticle article) override {
    events.push_back(std::move(article.text));
    lines.push_back(article.line);
  }
  void tooBig(const Remark& place) override { events.push_back("too big " + place.id); }
  void damaged(const Remark& remark, bool cut) override { events.push_back((cut ? "cut " : "damaged ") + remark.id); }
  void unsure(const Remark& remark) override {
    doubts.push_back(remark.line);
    words += remark.words + "\n";
  }

  Texts events;
  std::vector<uint64_t> lines;
  std::vector<uint64_t> doubts;
  std::string words;
};

Split split(const std::string& file, size_t chunk = SIZE_MAX, const Limits& limits = {}, const SplitHints& hints = {}) {
  SimulatedDisk disk;
  StringSource source(file);
  source.nextChunk = [chunk] { return chunk; };
  Window window(source, {&disk, ""}, (2 * limits.articleBytes) + 65536, UINT64_MAX);
  Split result;
  splitArticles(window, 1, limits, hints, result);
  return result;
}

size_t linesIn(std::string_view text) { return static_cast<size_t>(std::ranges::count(text, '\n')); }
std::string saying(uint64_t number, const std::string& body) { return article(number, "misc.test", "", body); }
std::string withLines(uint64_t number, const std::string& body, int off = 0) {
  return article(number, "misc.test", "Lines: " + std::to_string(static_cast<int>(linesIn(body)) + off) + "\n", body);
}
std::string withBytes(uint64_t number, const std::string& body) {
  return article(number, "misc.test", "Content-Length: " + std::to_string(body.size()) + "\n", body);
}

const std::string kFrom = "From ann@test.example Tue Mar  6 09:00:00 2001\n";
const std::string kGoogle = "From -4410938271650023817\n";
const std::string kMmdf = "\1\1\1\1\n";

std::string quotedAsMboxrd(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    if (line.substr(std::min(line.find_first_not_of('>'), line.size())).starts_with("From ")) out += '>';
    out.append(line).push_back('\n');
  }
  return out;
}

std::string mboxOf(const Texts& texts, const std::string& separator = kFrom) {
  std::string file;
  for (const std::string& text : texts) file += separator + text + "\n";
  return file;
}

struct Joining {
  const char* name;
  std::function<std::string(const std::string& text, size_t index)> frame;
  bool needsLength;     // nothing else tells its boundaries from a quotation
  bool quotesFromLine;  // a body may hold a From line of any kind
};

std::vector<Joining> joinings() {
  using Text = const std::string&;
  const auto after = [](Text separator) { return [separator](Text text, size_t) { return separator + text + "\n"; }; };
  const auto reader = [](size_t index) { return "Article " + std::to_string(index + 9) + " of misc.test:\n"; };
  return {
      {"mboxrd", [](Text text, size_t) { return kFrom + quotedAsMboxrd(text) + "\n"; }, false, true},
      {"From -", [](Text text, size_t) { return "From -\n" + quotedAsMboxrd(text) + "\n"; }, false, true},
      {"bare From", [](Text text, size_t) { return "From \n" + quotedAsMboxrd(text) + "\n"; }, false, true},
      {">From", after(">" + kFrom), false, false},
      {"archive.org", after(kGoogle), false, true},
      {"reader", [=](Text text, size_t index) { return reader(index) + text + "\n"; }, false, true},
      {"titles", [](Text text, size_t index) { return "== " + std::to_string(index) + " ==\n" + text + "\n"; }, true,
       true},
      {"MMDF", [](Text text, size_t) { return kMmdf + text + kMmdf; }, false, true},
      {"MMDF with From", [](Text text, size_t) { return kMmdf + kFrom + text + kMmdf; }, false, true},
      {"wire", [](Text text, size_t) { return replaced(replaced(text, "\n.", "\n..") + ".\n", "\n", "\r\n"); }, false,
       true},
      {"emlx",
       [](Text text, size_t) { return std::to_string(text.size()) + "\n" + text + "<?xml version?>\n</plist>\n"; },
       false, true},
      {"blank line", [](Text text, size_t index) { return (index > 0 ? "\n" : "") + text; }, true, true},
      {"nothing", [](Text text, size_t) { return text; }, true, true},
      {"mixed", [=](Text text, size_t index) { return Texts{kFrom, kGoogle, reader(index)}[index % 3] + text + "\n"; },
       true, false},
  };
}

// The bodies hold all that could be taken for a boundary.
std::string trickyBody(std::mt19937& random, bool fromLines, bool hasLength) {
  Texts parts = {"Plain words.\n",
                 "\n",
                 "..\n",
                 ".and so on\n",
                 "Note: no header\n",
                 "-- \n",
                 "\xE9\r in a line\n",
                 std::string(3000, 'x') + "\n",
                 "\nSubject: a letter\nFrom: b@test.example\n\n",
                 "She wrote:\n\n" + saying(900, "Quoted.\n") + "\nEnd of it.\n"};
  if (fromLines)
    parts.insert(parts.end(),
                 {"From here on\n", ">From there\n", ">>From afar\n", "\n" + kFrom + "Subject: Peas\n\nNone.\n"});
  if (hasLength)
    parts.insert(parts.end(), {".\nmore\n", "\n" + withLines(901, "Quoted.\n") + "-- \nme\n",
                               "\nArticle 3 of a.b:\n" + saying(902, "Quoted.\n")});
  if (hasLength && fromLines)
    parts.insert(parts.end(), {"\n" + kFrom + saying(903, "Quoted.\n"), "\n" + kGoogle + saying(904, "Quoted.\n")});
  std::string body = "First.\n";
  for (size_t count = random() % 7; count > 0; --count) body += parts[random() % parts.size()];
  return body;
}

TEST(Splitter, GivesBackArticlesExactlyHoweverTheyWereJoined) {
  for (const Joining& joining : joinings()) {
    for (uint32_t seed = 0; seed < 40; ++seed) {
      std::mt19937 random(seed);
      const bool hasLength = joining.needsLength || seed % 2 == 0;
      Texts texts(2 + (random() % 6));
      std::string file;
      for (size_t i = 0; i < texts.size(); ++i) {
        const std::string body = trickyBody(random, joining.quotesFromLine, hasLength);
        texts[i] = !hasLength ? saying(i, body) : withLines(i, body);
        file += joining.frame(texts[i], i);
      }
      if (seed % 5 == 0 && file.find("\r\n") == std::string::npos && !file.ends_with("</plist>\n"))
        file = replaced(file, "\n", "\r\n");
      const Split whole = split(file);
      ASSERT_EQ(whole.events, texts) << joining.name << ", seed " << seed << "\n" << whole.words;
      const Split inPieces = split(file, 1 + (random() % 300));
      ASSERT_EQ(inPieces.events, texts) << joining.name << ", seed " << seed;
      ASSERT_EQ(inPieces.doubts, whole.doubts);
      ASSERT_EQ(inPieces.lines, whole.lines);
    }
  }
}

TEST(Splitter, IsSureOfPlainFiles) {
  for (const Joining& joining : joinings()) {
    std::string file;
    for (size_t i = 0; i < 4; ++i) file += joining.frame(withLines(i, "Text.\n"), i);
    EXPECT_EQ(split(file).words, "") << joining.name;
  }
}

TEST(Splitter, NeverTakesPartOfAnArticleInSilence) {
  const Texts texts = {withLines(0, "One.\n"), withLines(1, "Two.\n"), withLines(2, "Three,\n\nand\nmore.\n")};
  for (const Joining& joining : joinings()) {
    const std::string start = joining.frame(texts[0], 0) + joining.frame(texts[1], 1);
    const std::string file = start + joining.frame(texts[2], 2);
    for (size_t length = file.find("Path:", start.size()) + 5; length < file.rfind("more.") + 4; ++length) {
      const Split result = split(file.substr(0, length));
      ASSERT_GE(result.events.size(), 3U) << joining.name << " cut at " << length;
      EXPECT_EQ(result.events[1], texts[1]) << joining.name << " cut at " << length;
      EXPECT_TRUE(result.events[2].starts_with("cut ") || !result.doubts.empty())
          << joining.name << " cut at " << length;
    }
  }
}

TEST(Splitter, GoesBySeparatorsWhenLinesIsWrong) {
  for (const Joining& joining : joinings()) {
    for (const int off : {-2, -1, 1, 2, 3, 4, 5, 500, 99'999'999}) {
      const Texts texts = {withLines(0, "a\n"), withLines(1, "b\nc\nd\n", off), withLines(2, "e\n")};
      const Split result = split(joining.frame(texts[0], 0) + joining.frame(texts[1], 1) + joining.frame(texts[2], 2));
      EXPECT_EQ(result.events, texts) << joining.name << ", off by " << off;
      EXPECT_TRUE(joining.needsLength || result.doubts.empty()) << joining.name << ", off by " << off;
    }
  }
}

TEST(Splitter, GoesByContentLength) {
  const Texts texts = {withBytes(1, "\n" + kFrom + saying(9, "x\n") + "\n>From me\n"), withBytes(2, "no end"),
                       withBytes(3, "\n\n")};
  EXPECT_EQ(split(kFrom + texts[0] + "\n" + kFrom + texts[1] + "\n\n" + kFrom + texts[2] + "\n").events, texts);
}

TEST(Splitter, SaysWhereItIsUnsure) {
  const std::string first = saying(1, "Text.\n");
  const Split joined = split(first + "\n" + saying(2, "Text.\n"));
  EXPECT_EQ(joined.events.size(), 2U);
  EXPECT_EQ(joined.doubts, std::vector<uint64_t>{linesIn(first) + 2});
  EXPECT_EQ(joined.lines, (std::vector<uint64_t>{1, linesIn(first) + 2}));

  const std::string quoting = saying(1, "She wrote:\n\n" + saying(2, "Text.\n"));
  for (const Split& kept :
       {split(quoting), split(replaced(quoting, "wrote:", "wrote."), SIZE_MAX, {}, {true, false})}) {
    EXPECT_EQ(kept.events.size(), 1U);
    EXPECT_EQ(kept.doubts, std::vector<uint64_t>{10});
  }
  EXPECT_TRUE(mentions(split(kFrom + first + "\n" + first + "\n" + first).words, "1 more in this body: line "));

  const Split prefaced = split("My old news\nkept since 1993\n\n" + mboxOf({first}));
  EXPECT_EQ(prefaced.events, Texts{first});
  EXPECT_TRUE(mentions(prefaced.words, "left out: 3 lines"));
}

TEST(Splitter, NeverMergesInSilenceWhereASeparatorIsLost) {
  const std::string last = mboxOf({saying(3, "c\n")});
  const std::string cut = kFrom + withLines(1, "Try a net o", 40);
  for (const std::string& file :
       {kFrom + saying(1, "a\n") + "\n" + saying(2, "b\n") + "\n" + last, cut + mboxOf({withLines(2, "b\n")}) + last,
        mboxOf({saying(1, "a\n")}) + "??" + mboxOf({saying(2, "b\n")}) + last,
        kFrom + saying(1, "a\n") + "\n" + kFrom + "\n\n" + saying(2, "b\n") + "\n" + last}) {
    const Split result = split(file);
    EXPECT_TRUE(result.events.size() == 3 || mentions(result.words, "kept as a quotation")) << file;
  }
  const auto quoting = [&](const std::string& text) { return mboxOf({saying(1, "She wrote:\n\n" + text)}) + last; };
  EXPECT_EQ(split(quoting(replaced(saying(2, "b\n"), "Path: ", "Path: afar!"))).words, "");
  EXPECT_NE(split(quoting(saying(2, "b\n"))).words, "");
}

TEST(Splitter, ReadsMboxesThatWereJoinedWithTheirMarks) {
  const Texts texts = {saying(1, "a\n"), saying(2, "b\n")};
  for (const char* mark : {"\x1A", "\xEF\xBB\xBF", "\x1A\xEF\xBB\xBF"}) {
    const Split result = split(mboxOf({texts[0]}) + mark + mboxOf({texts[1]}));
    EXPECT_EQ(result.events, texts);
    EXPECT_EQ(result.words, "");
  }
}

TEST(Splitter, SplitsArticlesThatHaveNoIdOrPath) {
  const std::string bare = "From: a@test.example\nNewsgroups: misc.test\nSubject: s\nDate: 1 Jan 1990 00:00 GMT\n\nx\n";
  EXPECT_EQ(split(bare + "\n" + bare + "\n" + bare).events, Texts(3, bare));
  EXPECT_TRUE(mentions(split(saying(1, "a\n") + "\n" + bare).words, "no Message-ID or Path"));
}

TEST(Splitter, DoubtsItsOwnSeparatorAtAnySignOfAQuotation) {
  const std::string start = mboxOf({saying(1, "a\n"), saying(2, "b\n")});
  const auto wordsFor = [&](const Texts& texts) { return split(start + mboxOf(texts)).words; };
  EXPECT_EQ(wordsFor({saying(3, "c\n"), saying(4, "d\n")}), "");
  EXPECT_TRUE(mentions(wordsFor({saying(3, ""), saying(4, "d\n")}), "no body"));
  EXPECT_TRUE(mentions(wordsFor({replaced(saying(3, "c\n"), "Path: ", "Path: afar!")}), "another site"));
  EXPECT_TRUE(mentions(wordsFor({withLines(3, "c\n\n-- \nme\n", -3)}), "own Lines header"));
  const std::string letter = "From: b@test.example\nMessage-ID: <l@test.example>\nSubject: s\n\nx\n";
  EXPECT_EQ(split(start + mboxOf({letter, letter})).doubts.size(), 2U);
  const std::string mixed = start + kGoogle + saying(3, "c\n") + "\nArticle 3 of a.b:\n";
  EXPECT_TRUE(mentions(split(mixed + replaced(saying(4, "d\n"), "Path: ", "Path: afar!")).words, "another site"));
}

TEST(Splitter, NoticesALinesHeaderThatTakesInTheNextArticleByChance) {
  for (const std::string stamp : {"", "X-Google-Thread: 1,2\n", "Xref: here misc.test:1\n"}) {
    const std::string second = stamp + withLines(2, "b\n");
    const Texts texts = {stamp + withLines(1, "a\n", static_cast<int>(linesIn(second)) + 2), second, saying(3, "c\n")};
    const Split result = split(mboxOf(texts, kGoogle));
    EXPECT_EQ(result.events.size(), stamp.empty() ? 2U : 3U);
    EXPECT_EQ(result.doubts.size(), 1U);
  }
}

TEST(Splitter, ReadsFilesThatAnEditorHasSaved) {
  const std::string one = withLines(1, "Text.\n");
  const std::string emlx = std::to_string(one.size()) + "       \n" + one + "<?xml version?>\n<plist>\n</plist>\n";
  const Split windows = split(replaced(emlx, "\n", "\r\n"));
  EXPECT_EQ(windows.events, Texts{one});
  EXPECT_EQ(windows.words, "");
  const Split edited = split(replaced(emlx, "Text.", "More text."));
  EXPECT_EQ(edited.events, Texts{replaced(one, "Text.", "More text.")});
  EXPECT_EQ(edited.doubts, std::vector<uint64_t>{2});
  EXPECT_EQ(split(kMmdf + one + kMmdf + "  \n").events, Texts{one});
  const Split unended = split(one + "\n" + one.substr(0, one.size() - 1));
  EXPECT_EQ(unended.events, (Texts{one, one.substr(0, one.size() - 1)}));
  EXPECT_TRUE(mentions(unended.words, "may be cut short"));
}

TEST(Splitter, SaysThatItKeptAStumpOfHeadersAfterTheFilesSeparator) {
  const Split result = split("From 123\n" + saying(1, "a\n") + "\nFrom -4\nSubject: x\n\n");
  EXPECT_EQ(result.events.size(), 1U);
  EXPECT_TRUE(mentions(result.words, "too few for an article")) << result.words;
}

TEST(Splitter, LearnsARuledLineBetweenArticles) {
  const Texts texts = {withLines(1, "a\n"), withLines(2, "b\n"), withLines(3, "c\n")};
  EXPECT_EQ(split(texts[0] + "-----\n" + texts[1] + "-----\n" + texts[2] + "-----\n").events, texts);
}

TEST(Splitter, PassesOverAnArticleThatIsTooLongToHold) {
  const std::string body = std::string(300'000, 'x') + "\n" + std::string(3000, '\n') + "end\n";
  for (const Joining& joining : joinings()) {
    const std::string file = joining.frame(withLines(0, "a\n"), 0) + joining.frame(withLines(1, body), 1) +
                             joining.frame(withLines(2, "c\n"), 2);
    EXPECT_EQ(split(file, SIZE_MAX, {.articleBytes = 2048}).events,
              (Texts{withLines(0, "a\n"), "too big " + idOf(1), withLines(2, "c\n")}))
        << joining.name;
  }
}

}  // namespace
}  // namespace tidings
