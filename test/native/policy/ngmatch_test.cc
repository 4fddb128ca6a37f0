#include "policy/ngmatch.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "article/lists.h"
#include "policy/explain.h"

namespace tidings {
namespace {

Sys sysOf(const std::string& text) {
  Diagnostics diagnostics(text);
  Sys sys = parseSys(text, "here", {}, diagnostics);
  EXPECT_TRUE(diagnostics.errors.empty()) << text;
  return sys;
}

// Asks both the direct matcher and the bitmap.
bool matches(const std::string& patterns, const std::string& list) {
  const Sys sys = sysOf("ME:" + patterns);
  std::vector<std::string_view> groups;
  splitNewsgroups(list, groups);
  Router router(sys, {});
  router.begin();
  for (const std::string_view group : groups) {
    router.addGroup(group);
    router.list(router.groupCount() - 1);
  }
  EXPECT_EQ(router.wanted(), ngmatch(sys.own.patterns, groups).yes) << patterns << " " << list;
  return router.wanted();
}

TEST(Ngmatch, GivesEveryAnswerThatCNewsGave) {
  const char* corpus = std::getenv("TIDINGS_CORPUS");
  std::ifstream table(std::string(corpus == nullptr ? "" : corpus) + "/ngmatch.tsv");
  if (!table) GTEST_SKIP() << "needs corpus";
  std::string line;
  std::getline(table, line);
  size_t rows = 0;
  for (; std::getline(table, line); ++rows) {
    std::string_view rest = line;
    const std::string patterns(takeUntil(rest, '\t'));
    const std::string groups(takeUntil(rest, '\t'));
    EXPECT_EQ(matches(patterns, groups), rest == "yes") << line;
  }
  EXPECT_EQ(rows, 5000U);
}

TEST(Ngmatch, TheHeaviestPatternDecides) {
  EXPECT_TRUE(matches("rec", "rec.pets.cats"));
  EXPECT_FALSE(matches("rec.all", "rec"));
  EXPECT_FALSE(matches("Rec", "rec.pets"));
  EXPECT_TRUE(matches("rec.pets.cats,!rec.pets,rec", "rec.pets.cats"));
  EXPECT_FALSE(matches("!all.pets,rec.all", "rec.pets"));
  EXPECT_FALSE(matches("rec,!rec", "rec.pets"));
  EXPECT_TRUE(matches("!rec,rec", "rec.pets"));
  EXPECT_TRUE(matches("rec.*", "rec.pets"));
}

TEST(Ngmatch, AVetoStopsACrossPostOnlyWhereItDecides) {
  EXPECT_TRUE(matches("all,!alt", "alt.flame,rec.pets"));
  EXPECT_FALSE(matches("all,@alt", "rec.pets,alt.flame"));
  EXPECT_TRUE(matches("all,@alt,alt.sources", "rec.pets,alt.sources"));
}

bool ruleCovers(const std::string& list, std::string_view name) {
  return ngmatch(parseRulePatterns(list), {&name, 1}).yes;
}

TEST(Wildmat, FitsWholeNamesAndTheLastPatternDecides) {
  EXPECT_TRUE(matches("wildmat comp.*", "comp.lang.c"));
  EXPECT_FALSE(matches("wildmat comp,all", "comp.lang"));
  EXPECT_TRUE(matches("wildmat !comp.lang.c,comp.*", "comp.lang.c"));
  EXPECT_FALSE(matches("wildmat *,@*bina*", "misc.test,alt.binaries.x"));
  EXPECT_TRUE(matches("wildmat @*bina*,*", "misc.test,alt.binaries.x"));
  EXPECT_TRUE(matches("wildmat [^,a-c]?.x,a\\*", "de.x"));
  EXPECT_FALSE(matches("wildmat [^,a-c]?.x,a\\*", "be.x,ab"));
  EXPECT_TRUE(matches("wildmat", "wildmat.discuss"));
}

TEST(RulePatterns, WildcardsStandWithinWordsAndMatchDots) {
  EXPECT_TRUE(ruleCovers("de.*bin?r*", "de.alt.binaries.misc"));
  EXPECT_TRUE(ruleCovers("de?alt", "de.alt.test"));
  EXPECT_TRUE(ruleCovers("*.test", "de.alt.test"));
  EXPECT_FALSE(matches("*.test", "de.alt.test"));
  EXPECT_TRUE(ruleCovers("all.test", "de.test"));
  EXPECT_FALSE(ruleCovers("all.test", "de.alt.test"));
  EXPECT_FALSE(ruleCovers("de.*", "de"));
  EXPECT_FALSE(ruleCovers("de", "demon.test"));
  EXPECT_FALSE(ruleCovers("ball", "bar"));
}

TEST(RulePatterns, MostWordsDecideAndThenANegativeOne) {
  EXPECT_TRUE(ruleCovers("de.alt,!de", "de.alt.test"));
  EXPECT_FALSE(ruleCovers("!de,de", "de.test"));
  EXPECT_FALSE(ruleCovers("@de,de.*", "de.test"));
  EXPECT_TRUE(ruleCovers("!de,de.t*", "de.test"));
  EXPECT_TRUE(ruleCovers("de,!all.all.all", "de.alt.test"));
}

TEST(RulePatterns, AnyTextThatARuleMayHoldIsRead) {
  EXPECT_TRUE(ruleCovers(" fr|,de  it", "de.test"));
  EXPECT_FALSE(ruleCovers("!,|", "de.test"));
  EXPECT_FALSE(ruleCovers("d\\e,[d]e", "de.test"));
  EXPECT_TRUE(ruleCovers("d" + std::string(1998, '*') + "t", "de.test"));
  EXPECT_TRUE(fitsSenders("x@y|a\\*@?.example", "a\\b@c.example"));
  EXPECT_FALSE(fitsSenders("all,a@b", "a@b.example"));
}

TEST(RulePatterns, TheFirstListThatCoversAGroupIsFound) {
  const std::vector<std::string> lists = {"de,!de.alt", "fr", "de.*"};
  const std::vector<std::string_view> names = {"de.alt.a", "it.a", "de.a"};
  EXPECT_EQ(firstCovering(lists, names), (std::vector{2, -1, 0}));
}

class Randomly {
 public:
  explicit Randomly(unsigned seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  std::string oneOf(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  template <typename Make>
  std::string joined(size_t most, const char* separator, Make make) {
    std::string text = make();
    for (size_t more = below(most); more > 0; --more) text += separator + make();
    return text;
  }

  std::string group() {
    return joined(4, ".", [this] { return oneOf({"a", "b", "c"}); });
  }
  std::string site() { return oneOf({"s", "S"}) + std::to_string(below(90)); }

  std::string wildmatEntry() {
    const auto pattern = [this] {
      return oneOf({"", "", "", "!", "@"}) + oneOf({"*", "a*", "a.*", "*.b", "?.[ab]*", "b.c", "junk"});
    };
    return site() + ":wildmat " + joined(4, ",", pattern) + oneOf({"", "/!usa", "/a"}) + ":" +
           oneOf({"Tm", "Nm", "Nu,Ap", "Ae", "Aj,H3", "L2"}) + "\n";
  }

  std::string entry() {
    if (below(4) == 0) return wildmatEntry();
    const auto pattern = [this] {
      return oneOf({"", "", "", "", "!", "!", "@"}) +
             joined(3, ".", [this] { return oneOf({"a", "b", "c", "all", "*"}); });
    };
    return site() + oneOf({"", "", "/" + site()}) + ":" + joined(6, ",", pattern) +
           oneOf({"", "/all", "/all", "/all,!Usa", "/usa,a", "/all,@a"}) + ":" +
           oneOf({"f", "f", "m", "u", "mu", "L2", "L", "fQ1/2"}) + "\n";
  }

 private:
  std::mt19937 random_;
};

void compareOneArticle(Randomly& random, const Sys& sys, const std::vector<uint32_t>& siteIds, Router& router) {
  const std::string list = random.joined(3, ",", [&] { return random.group(); });
  const std::string path =
      random.joined(5, "!", [&] { return random.oneOf({random.site(), random.site(), "", ".POSTED"}); });
  const std::string distribution = random.oneOf({"", "", "world", "USA", "a, usa", "a.b"});
  const std::string peer = random.oneOf({"", random.site()});
  std::vector<std::string_view> groups;
  splitNewsgroups(list, groups);
  std::string states;
  while (states.size() < groups.size()) states += random.oneOf({"y", "y", "m", "x", "?"});
  const std::string article = "Message-ID: <" + random.site() + "@x>\nNewsgroups: " + list + "\n\n";
  const Routing routing{path,
                        distribution,
                        peer,
                        random.below(2) == 0,
                        0,
                        groups.size(),
                        article,
                        states,
                        random.below(5) == 0 ? "junk" : ""};

  std::set<uint32_t> direct;
  for (size_t i = 0; i < sys.entries.size(); ++i) {
    if (explain(sys.entries[i], groups, routing, sys.closed).queued) direct.insert(siteIds[i]);
  }
  router.begin();
  for (const std::string_view group : groups) {
    if (random.below(4) == 0) {
      router.listUnknown(group);
    } else {
      router.addGroup(group);
      router.list(router.groupCount() - 1);
    }
  }
  std::set<uint32_t> compiled;
  forEachBit(router.sites(routing), [&](uint32_t site) { compiled.insert(site); });
  ASSERT_EQ(compiled, direct) << list << " " << path << " " << distribution;
}

TEST(Bitmap, AgreesWithDirectMatching) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Randomly random(seed);
    Sys sys = sysOf(random.joined(150, "", [&] { return random.entry(); }));
    if (seed % 2 == 1) sys.closed = PrivateHierarchies({random.oneOf({"a", "b.c"}), random.group()});
    std::vector<uint32_t> siteIds;
    siteIds.reserve(sys.entries.size());
    for (const SysEntry& entry : sys.entries)
      siteIds.push_back(static_cast<uint32_t>(std::stoul(entry.name.substr(1))));
    Router router(sys, siteIds);
    for (int i = 0; i < 40; ++i) compareOneArticle(random, sys, siteIds, router);
  }
}

}  // namespace
}  // namespace tidings
