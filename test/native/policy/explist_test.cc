#include "policy/explist.h"

#include <gtest/gtest.h>

#include "support/scratch_site.h"

namespace tidings {
namespace {

// "min-default-max" in days for each line, or the first error.
std::string timesIn(const std::string& text) {
  Diagnostics diagnostics(text);
  const Explist explist = parseExplist(text, diagnostics);
  if (!diagnostics.errors.empty()) {
    const Diagnostic& first = diagnostics.errors[0];
    return std::to_string(first.line) + ":" + std::to_string(first.column) + " " + first.message;
  }
  std::ostringstream out;
  for (const ExplistLine& line : explist.lines) {
    const char* separator = out.tellp() == 0 ? "" : " ";
    for (const int64_t age : {line.times.min, line.times.usual, line.times.max}) {
      out << std::exchange(separator, "-");
      age == kNever ? out << "never" : out << static_cast<double>(age) / kMsPerDay;
    }
  }
  return out.str();
}

TEST(Explist, TakesWhatIsLeftOutFromBoundsStretchedToAdmitTheDefault) {
  EXPECT_EQ(timesIn("a x 7 -\nb x .5-9 -\nc x 1-2.25-never -"), "0-7-never 0-0.5-9 1-2.25-never");
  EXPECT_EQ(timesIn("a x 7 -\n/bounds/ x 2-5-10 -\nb x 7 -\nc x 1 -\nd x 20 -\ne x 1-3 -\nf x never -"),
            "0-7-never 2-7-10 1-1-10 2-20-20 1-1-3 2-never-never");
}

TEST(Explist, ReadsAsPeopleSaveIt) {
  EXPECT_EQ(timesIn("\xEF\xBB\xBF# caf\xE9\r\n\r\n  a, b,\t!c \t X  3 - \t# why\r\nall\tu\tNever\t@"),
            "0-3-never 0-never-never");
}

TEST(Explist, NamesEachMistakeAndItsPlace) {
  for (const auto& [text, expected] :
       std::vector<std::pair<std::string, std::string>>{{"all x 7", "1:1 a field is missing"},
                                                        {"a, b x 7", "1:1 a field is missing"},
                                                        {"*:A:1:10:never", "1:1 this looks like INN's expire.ctl"},
                                                        {"\nall y 7 -", "2:5 \"y\" is not m"},
                                                        {"all x 7d -", "1:7 \"7d\" is no time"},
                                                        {"all x 1-2-3-4 -", "1:7 \"1-2-3-4\" is no time"},
                                                        {"all x 7- -", "1:7 \"7-\" is no time"},
                                                        {"all x 1,5 -", "1:7 \"1,5\" is no time"},
                                                        {"all x 9-3 -", "1:7 the times \"9-3\" are out of order"},
                                                        {"all x 1-never-5 -", "1:7 the times"},
                                                        {"all x 7 old", "1:9 \"old\" is no archive"},
                                                        {"all x 7 /a/../../b", "1:12 an archive is always beneath"},
                                                        {"/remember/ x 7 -", "1:1 \"/remember/\" is unknown"},
                                                        {"/expired/ x 7 -\n/expired/ x 8 -", "2:1 line 1 already"},
                                                        {"comp* x 7 -", "1:1 in \"comp*\""}}) {
    EXPECT_TRUE(timesIn(text).starts_with(expected)) << timesIn(text);
  }
}

TEST(Explist, WarnsOfPlainNeverIdleLinesAndGroupsThatNoLineFits) {
  ScratchSite site;
  site.setActive("a.one 0 1 y\nb.one 0 1 m\n");
  const Review review = site.policy().reviewExplist("a,junk,control x never -\na.one x 3 -\nb u 3 -\n");
  std::string warnings;
  for (const Diagnostic& one : review.warnings)
    warnings += std::to_string(one.line) + " " + one.message.substr(0, 18) + "\n";
  EXPECT_EQ(warnings, "1 plain never still \n2 this line governs \n3 this line governs \n3 no line fits b.one\n");
}

TEST(Explist, FindsTheFirstLineThatFitsAmongMany) {
  std::string text;
  for (int i = 1; i <= 700; ++i) text += "g" + std::to_string(i) + " m 1 -\n";
  text += "all x 2 -\n";
  Diagnostics diagnostics(text);
  const Explist explist = parseExplist(text, diagnostics);
  ExplistIndex index(explist);
  for (const size_t i : {1, 256, 257, 700}) EXPECT_EQ(index.lineFor("g" + std::to_string(i) + ".x", true)->line, i);
  EXPECT_EQ(index.lineFor("g300", false)->line, 701);
}

}  // namespace
}  // namespace tidings
