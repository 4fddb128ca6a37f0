#include "policy/group_lists.h"

#include <gtest/gtest.h>

#include "policy/sys.h"

namespace tidings {
namespace {

std::string changesFor(const GroupRequest& request) {
  const GroupLists lists("de.a 0009 0003 y\nde.n 0 1 n\nde.x 0 1 x\nde.r 0 1 =de.a\nde.all 0 1 y\nfr.a 0 1 m\n",
                         "de.a  One. \nde.new\tNew.\n", requirePatterns("all,!de.bin"));
  std::string text;
  for (const GroupChange& change : lists.changesFor(request)) text += change.active + "/" + change.newsgroups + ";";
  return text;
}

TEST(GroupLists, ARequestChangesOnlyWhatDiffersAndIsNotTheOperatorsOwn) {
  EXPECT_EQ(changesFor({.groups = {{"de.a", true, "One."}, {"de.new", false, "New."}}}),
            "de.a 0009 0003 m/;de.new 0 1 y/;");
  EXPECT_EQ(changesFor({.groups = {{"de.n", true, "Two."}}}), "/de.n\tTwo.;");
  EXPECT_EQ(changesFor({.groups = {{"de.a"}, {"de.x", true, "No."}, {"de.r"}, {"de.bin.a"}}}), "");
  EXPECT_EQ(changesFor({.remove = true, .groups = {{"de.x"}, {"de.new"}, {"fr.a"}}}), "fr.a/fr.a;");
  EXPECT_EQ(changesFor({.groups = {{"de.a"}}, .scope = "de"}), "de.n/de.n;");
}

TEST(GroupLists, AnEditKeepsEveryOtherByte) {
  EXPECT_EQ(
      replaceGroupLines("\xEF\xBB\xBFx.a Old\r\n# x.b \xFF \r\n x.b\tGone \r\nx.c  Last", "x.d\tAdded\nx.b\nx.a\tNew"),
      "\xEF\xBB\xBFx.a\tNew\r\n# x.b \xFF \r\nx.c  Last\r\nx.d\tAdded\r\n");
  EXPECT_EQ(replaceGroupLines("x.a Kept", "x.b"), "x.a Kept");
  EXPECT_EQ(replaceGroupLines("", "x.a\tFirst"), "x.a\tFirst\n");
}

TEST(GroupLists, OnlyANeighboursSoundAndMissingGroupsAreAdded) {
  EXPECT_EQ(addMissingGroups("x.a 5 1 y\n", "215 list\r\nx.a 9 1 m\r\nx.b 9 1 m\r\nx.c 9 1 odd\r\n.\r\n"),
            "x.a 5 1 y\nx.b 0 1 m\n");
}

}  // namespace
}  // namespace tidings
