#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

using Places = std::vector<std::string>;

Places placesOf(const std::vector<Diagnostic>& diagnostics) {
  Places places;
  for (const Diagnostic& one : diagnostics)
    places.push_back(std::to_string(one.line) + ":" + std::to_string(one.column));
  return places;
}

std::vector<std::string> asPeopleSaveIt(const std::string& clean) {
  return {replaced(clean, "\n", "\r\n"),    replaced(clean, "\n", "\r"),       "\xEF\xBB\xBF" + clean,
          replaced(clean, " ", "\t"),       replaced(clean, "\n", " \t\n"),    replaced(clean, ",", ", "),
          "# caf\xE9\n\n" + clean + "\n\n", clean.substr(0, clean.size() - 1), clean + "\x1A"};
}

TEST(SysFile, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& text :
       asPeopleSaveIt("ME:a,b\nnorth/x,hop.example:all/all:f:\nsouth:a,\\\n !a.no/all,!local:F:\n")) {
    ScratchSite site;
    const Review review = site.policy().reviewSys(text);
    EXPECT_TRUE(review.errors.empty() && review.warnings.empty()) << text;
    site.setSys(text);
    EXPECT_EQ(site.upload(batchOf({article(1, "a.yes"), article(2, "a.no"), article(3, "b.x")})),
              (Places{"accepted a.yes:1 > south", "accepted a.no:1", "accepted b.x:1"}));
  }
}

TEST(SysFile, GivesAllItsErrorsAtOnceWithTheirPlaces) {
  ScratchSite site;
  const Review review = site.policy().reviewSys(
      "ME:all\n# note\na:comp,\\\n\trec*/all:f:\nb:all/all:fZ:\n:all/all\nc:a b/c/d\n"
      "here.example:all\nd e:all/all\n");
  EXPECT_EQ(placesOf(review.errors), (Places{"4:2", "5:12", "6:1", "7:8", "7:3", "8:1", "9:1"}));
  EXPECT_TRUE(mentions(review.errors[0].message, "\"rec\""));
  EXPECT_THROW(site.policy().applySys("a:all:Z", 1), BadRequest);
}

TEST(SysFile, WarnsOfWhatIsLegalButProbablyNotMeant) {
  ScratchSite site;
  const Review review = site.policy().reviewSys("mysite:all\npeer:comp:f:\nuucp:all/all:I:uux - a:b!rnews\n");
  EXPECT_TRUE(review.errors.empty());
  ASSERT_EQ(placesOf(review.warnings), (Places{"2:6", "3:14", "3:16", "1:1"}));
  EXPECT_TRUE(mentions(review.warnings[0].message, "\"comp/all\""));
  EXPECT_TRUE(mentions(review.warnings[2].message, "never opened or run"));
  EXPECT_TRUE(mentions(review.warnings[3].message, "\"mysite\" is meant to be this site"));
}

TEST(SysFile, SaysWhatALineFromInnWouldMeanHere) {
  ScratchSite site;
  for (const auto& [text, words] :
       std::vector<std::pair<std::string, std::string>>{{"ME:!*::", "accept nothing"},
                                                        {"ME/spam.example:all/all,!local", "have no effect"},
                                                        {"ME:all\npeer:*,!junk/all:f:", "the longest decides"},
                                                        {"ME:all\npeer:all/!local:f:", "gets nothing"}}) {
    const Review review = site.policy().reviewSys(text);
    ASSERT_EQ(review.warnings.size(), 1U) << text;
    EXPECT_TRUE(mentions(review.warnings[0].message, words)) << text;
  }
  for (const char* text : {"a:all/all:Tm:", "a:*bina*/all:f:", "a:all/all:Ap:"})
    EXPECT_TRUE(mentions(site.policy().reviewSys(text).errors.at(0).message, "the word wildmat")) << text;
  for (const char* text :
       {"a:all/all:Q3/2:", "a:all/all:Q1/0:", "a:all/all:Q1/2_13:", "a:wildmat *,[a:Tm:", "a:wildmat a b"})
    EXPECT_EQ(site.policy().reviewSys(text).errors.size(), 1U) << text;
}

TEST(ActiveFile, ReadsEveryFormOfLine) {
  const std::string clean = "215 list follows\na 1\nb 0002 1\nc 3 m\nd   4 0001   =a\nd 2 1 n\n.\n";
  for (const std::string& text : asPeopleSaveIt(clean)) {
    ScratchSite site;
    site.setActive(text);
    EXPECT_EQ(site.policy().liveActive("").text,
              "a 0000000001 0000000002 y\nb 0000000002 0000000003 y\nc 0000000003 0000000004 m\n"
              "control 0000000000 0000000001 y\nd 0000000004 0000000005 n\njunk 0000000000 0000000001 y\n");
  }
}

TEST(ActiveFile, GivesErrorsAndWarningsWithTheirPlaces) {
  ScratchSite site;
  const Review review = site.policy().reviewActive(
      "a\nb x 1 y\nc 1 1 q\nd 1 1 =e\ne 1 1 =d\nf 1 1 =none\ng/h 1\nf 1 1 =none\n"
      "i 99999999999999999999\nj 1 1 y z\n");
  EXPECT_EQ(placesOf(review.errors), (Places{"1:2", "2:3", "3:7", "9:3", "10:9", "5:7"}));
  EXPECT_EQ(placesOf(review.warnings), (Places{"7:1", "8:1", "8:7"}));
  EXPECT_TRUE(mentions(site.policy().reviewActive(gzipped("a 1\n")).errors.at(0).message, "compressed"));
  EXPECT_TRUE(mentions(site.policy().reviewActive("\xFF\xFEx").errors.at(0).message, "UTF-16"));
}

TEST(ActiveFile, IsReadBackWithItsCommentsAndTodaysMarks) {
  ScratchSite site;
  site.options.live.unknownGroups = UnknownGroups::create;
  const std::string saved = "# mine\nz.z 5 1 y\njunk 0 1 y\ncontrol 0 1 y\n";
  site.setActive(saved);
  const uint64_t tag = site.policy().liveActive(saved).tag;
  site.offer(article(1, "z.z"));
  EXPECT_EQ(site.policy().liveActive(saved).tag, tag);
  site.offer(article(2, "a.new"));
  const LiveActive live = site.policy().liveActive(saved);
  EXPECT_NE(live.tag, tag);
  EXPECT_EQ(live.text,
            "# mine\nz.z 0000000006 0000000006 y\njunk 0000000000 0000000001 y\ncontrol 0000000000 0000000001 y\n"
            "a.new 0000000001 0000000001 y\n");
}

TEST(PolicyFiles, LimitsAreNamed) {
  ScratchSite site;
  site.options.limits = {.groups = 2, .sites = 1};
  EXPECT_TRUE(mentions(site.policy().reviewActive("a 1\nb 1\nc 1\n").errors.at(0).message, "max-groups"));
  EXPECT_TRUE(mentions(site.policy().reviewSys("a:all\nb:all\n").errors.at(0).message, "max-sites"));
}

}  // namespace
}  // namespace tidings
