// Judging, filing and routing, one rule at a time.
#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

const Origin kPeer{1, "peer", "north", false};

std::string verdictOf(const std::string& line) { return line.substr(0, line.find(' ')); }

TEST(Judging, AMalformedArticleIsRefusedWithItsCause) {
  ScratchSite site;
  const std::string sound = article(1);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {replaced(sound, "Subject: test\n", ""), "no Subject"},
      {replaced(sound, "a@test.example", ""), "From header is empty"},
      {article(1, " , "), "Newsgroups header is empty"},
      {article(1, "a.b", "Date: 2 Jan 2020\n"), "two different Date"},
      {article(1, "a.b", "Control: a\ncontrol: b\n"), "two different Control"},
      {article(1, "a.b", "not a header: x\n"), "no header: \"not a header: x\""},
      {" folded: first\n" + sound, "no header"},
      {replaced(sound, idOf(1), "<no-at>"), "Message-ID"},
      {replaced(sound, idOf(1), "<a b@c>"), "Message-ID"},
      {replaced(sound, idOf(1), "<a>b@c>"), "Message-ID"},
      {replaced(sound, idOf(1), "<\xE9@c>"), "Message-ID"},
      {replaced(sound, idOf(1), "<" + std::string(247, 'a') + "@c>"), "Message-ID"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string line = site.offer(text);
    EXPECT_TRUE(verdictOf(line) == "malformed" && mentions(line, cause)) << line << "\nexpected " << cause;
  }
  EXPECT_EQ(site.offer(sound), "accepted misc.test:1");
  EXPECT_EQ(site.offer(replaced(sound, idOf(1), "<" + std::string(246, 'a') + "@c>")), "accepted misc.test:2");
}

TEST(Judging, IsLiberalAndChangesOnlyPathAndXref) {
  ScratchSite site;
  const std::string kept =
      "NEWSGROUPS: b.b,,\n a.a , b.b\nsubject:\n \nMessage-Id:  <x@y> \nFrom: \xE9\1\nDate:1 Jan 20\n"
      "Date: 1 Jan 20\nLines: 99\nDistribution: a\nDistribution: b";
  EXPECT_EQ(site.offer("xref: old a:1\n b:2\npath:hop!\n\tposter\nXref: again\n" + kept), "accepted a.a:1 b.b:1");
  EXPECT_EQ(fetchArticle(site.store(), "<x@y>").bytes,
            "Xref: here.example a.a:1 b.b:1\npath:here.example!hop!\n\tposter\n" + kept);
}

TEST(Judging, CaseMattersInAnIdOnlyBeforeItsLastAt) {
  ScratchSite site;
  const auto with = [&site](const std::string& id) { return verdictOf(site.offer(replaced(article(1), idOf(1), id))); };
  EXPECT_EQ(with("<a@b@c>"), "accepted");
  EXPECT_EQ(with(" <a@b@C> "), "duplicate");
  EXPECT_EQ(with("<a@B@c>"), "accepted");
}

TEST(Judging, TheInjectionDateCountsAndMayBeADayAhead) {
  ScratchSite site;
  EXPECT_EQ(verdictOf(site.offer(article(1, "a.b", "Injection-Date: 2 Jan 2020 00:00:01\n"))), "bad-date");
  EXPECT_EQ(site.offer(article(1, "a.b", "Injection-Date: soon\n")),
            "bad-date (its Injection-Date \"soon\" is unreadable)");
  const std::string undated =
      replaced(article(1, "a.b", "Injection-Date: 2 Jan 2020\n"), "1 Jan 2020 00:00:00 GMT", "soon");
  EXPECT_EQ(site.offer(undated), "accepted a.b:1");
  EXPECT_EQ(site.offer(article(1, "a.b", "Injection-Date: soon\n")), "duplicate");
}

TEST(Judging, LimitsAreNamed) {
  ScratchSite site;
  site.options.limits = {.articleBytes = 4096, .headerBytes = 1024, .groupsPerArticle = 2};
  EXPECT_TRUE(mentions(site.offer(article(1, "a.a", "", std::string(4096, 'x'))), "max-article-bytes"));
  EXPECT_TRUE(mentions(site.offer(article(1, "a.a", "X: " + std::string(1024, 'x') + "\n")), "max-header-bytes"));
  EXPECT_EQ(site.offer(article(1, "a.a,b.b,c.c")),
            "too-big (it names 3 groups; the limit is 2 (max-groups-per-article))");
  EXPECT_EQ(site.offer(article(1, "a.a,b.b,a.a")), "accepted a.a:1 b.b:1");
}

TEST(Judging, ARefusalNeverBlocksALaterCopy) {
  ScratchSite site;
  site.setSys("ME:all,!alt");
  EXPECT_EQ(site.offer(article(1, "alt.x")), "unwanted (on the ME line of sys, \"!alt\" excludes alt.x)");
  site.setSys("ME:all");
  EXPECT_EQ(site.offer(article(1, "alt.x")), "accepted alt.x:1");
}

TEST(Filing, FollowsTheFlagsOfActive) {
  ScratchSite site;
  site.setActive(
      "a.y 0 1 y\na.n 0 1 n\na.m 0 1 m\na.x 0 1 x\na.j 0 1 j\nto.y 0 1 =a.y\nto.to.m 0 1 =to.m\nto.m 0 1 =a.m\n"
      "to.none 0 1 =none\nno.y 0 1 y\n");
  site.setSys("ME:all,!no\nall:all/all:f:");
  EXPECT_EQ(site.offer(article(1, "a.y,to.y,a.x,a.n,a.j,a.unknown")), "accepted a.n:1 a.y:1 > all");
  EXPECT_EQ(site.offer(article(2, "a.y,to.to.m")), "unapproved (to.to.m is moderated)");
  EXPECT_EQ(site.offer(article(2, "to.to.m", "Approved:\n")), "accepted a.m:1 > all");
  EXPECT_EQ(verdictOf(site.offer(article(3, "a.x,no.unknown"))), "unwanted");
  EXPECT_EQ(verdictOf(site.offer(article(3, "no.y"))), "unwanted");
  EXPECT_EQ(site.offer(article(3, "no.y,a.x")), "accepted no.y:1 > all");
  EXPECT_EQ(site.offer(article(4, "a.j")), "accepted junk:1 > all");
  EXPECT_EQ(site.offer(article(5, "a.unknown,a.x")), "accepted junk:2 > all");
  EXPECT_EQ(site.offer(article(6, "to.none")), "accepted junk:3 > all");
  site.setActive("junk 0 1 x\n");
  EXPECT_EQ(verdictOf(site.offer(article(7, "a.unknown"))), "unwanted");
}

TEST(Filing, CreatesGroupsOnlyForAnAdminAndByTheSetting) {
  for (const UnknownGroups mode : {UnknownGroups::automatic, UnknownGroups::create, UnknownGroups::junk}) {
    ScratchSite site;
    site.options.live.unknownGroups = mode;
    site.setSys("ME:all,!no");
    EXPECT_EQ(site.offer(article(1, "from.peer"), kPeer), "accepted junk:1");
    EXPECT_EQ(site.offer(article(2, "bad/name,a..b,x.all,example.a,to.site")), "accepted junk:2");
    EXPECT_EQ(site.offer(article(3, "by.control", "Control: newgroup by.control\n")), "accepted control:1");
    EXPECT_EQ(site.offer(article(4, "a.new,no.new")),
              mode == UnknownGroups::junk ? "accepted junk:3" : "accepted a.new:1");
    site.setActive("a.old 0 1 y");
    EXPECT_EQ(site.offer(article(5, "a.old,b.new")),
              mode == UnknownGroups::create ? "accepted a.old:1 b.new:1" : "accepted a.old:1");
    EXPECT_EQ(site.marks("by.control"), "absent");
  }
}

TEST(Filing, AControlMessageGoesToControlButIsRoutedByItsNewsgroups) {
  ScratchSite site;
  site.setActive("a.y 0 1 y\ncontrol.cancel 0 1 n\n");
  site.setSys("ME:a\nwants:a/all:f:\nother:control/all:f:");
  site.offer(article(1, "a.y"));
  EXPECT_EQ(site.offer(article(2, "a.y", "Control: Cancel " + idOf(1) + "\n")), "accepted control.cancel:1 > wants");
  EXPECT_EQ(site.offer(article(3, "a.new", "Control: newgroup a.new\n")), "accepted control:1 > wants");
  EXPECT_EQ(verdictOf(site.offer(article(4, "b.new", "Control: newgroup b.new\n"))), "unwanted");
  EXPECT_EQ(site.marks("a.y"), "1-1 1");
}

TEST(Filing, NumbersNeverRepeatAndHave64Bits) {
  ScratchSite site;
  site.setActive("a.b 4294967295 1 y\nfull 18446744073709551613 1 y");
  EXPECT_EQ(site.marks("a.b"), "4294967296-4294967295 0");
  EXPECT_EQ(site.offer(article(1, "a.b,full")), "accepted a.b:4294967296 full:18446744073709551614");
  site.setActive("a.b 7 1 y\nfull 0 1 y");
  EXPECT_EQ(site.offer(article(2, "a.b,full")), "accepted a.b:4294967297");
  site.setActive("");
  site.closeCleanly();
  EXPECT_EQ(site.marks("a.b"), "absent");
  site.setActive("a.b 0 1 y");
  EXPECT_EQ(site.offer(article(3, "a.b")), "accepted a.b:4294967298");
  site.setActive("a.b 99999999999 1 y");
  EXPECT_EQ(site.offer(article(4, "a.b")), "accepted a.b:100000000000");
  site.crash();
  EXPECT_EQ(site.marks("a.b"), "4294967296-100000000000 4");
  EXPECT_EQ(fetchArticle(site.store(), "a.b", 100000000000).bytes, stored(article(4, "a.b"), "a.b:100000000000"));
}

TEST(Routing, CountsOnlyRealHopsOfPath) {
  ScratchSite site;
  site.setSys("north/alias:all/all:f:\nnear:all/all:L2:\nlocal:all/all:L:");
  uint64_t number = 0;
  const auto sitesFor = [&](const std::string& path) {
    const std::string line = site.offer(replaced(article(++number), "hop.example!poster", path));
    return mentions(line, ">") ? line.substr(line.find('>') + 2) : "";
  };
  EXPECT_EQ(sitesFor("north"), "north near local");
  EXPECT_EQ(sitesFor("NORTH!poster"), "near");
  EXPECT_EQ(sitesFor("a!\n alias !poster"), "near");
  EXPECT_EQ(sitesFor("a!!.SEEN.north!a!poster"), "north near");
  EXPECT_EQ(sitesFor("a!a!a!poster"), "north");
  EXPECT_EQ(sitesFor("a!.POSTED.host!north!b!c!poster"), "north near");
  EXPECT_EQ(sitesFor("north.example!poster"), "north near");
  EXPECT_EQ(site.offer(article(99), kPeer), "accepted misc.test:8 > near");
}

TEST(Routing, TwoEntriesOfOneNameFeedOneQueueOnce) {
  ScratchSite site;
  site.setSys("north:a/all:f:\nsouth:comp:f:\nNorth:a,b/all:f:");
  EXPECT_EQ(site.offer(article(1, "a.x,comp.x")), "accepted a.x:1 comp.x:1 > North");
  EXPECT_EQ(site.offer(article(2, "b.x,comp.x", "Distribution: local, COMP\n")),
            "accepted b.x:1 comp.x:2 > North south");
  EXPECT_EQ(site.feed("North").queued, 2U);
}

}  // namespace
}  // namespace tidings
