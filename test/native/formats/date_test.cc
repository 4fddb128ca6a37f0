#include "article/date.h"

#include <gtest/gtest.h>

#include <array>
#include <ctime>

namespace tidings {
namespace {

std::string inUtc(std::string_view text) {
  const auto seconds = parseDate(text);
  if (!seconds) return "unreadable";
  const time_t time = *seconds;
  tm parts{};
  std::array<char, 32> out{};
  return {out.data(), strftime(out.data(), out.size(), "%F %T", gmtime_r(&time, &parts))};
}

TEST(Date, ReadsWhatPeopleReallySent) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"Mon, 29 Mar 1993 11:57:19 GMT", "1993-03-29 11:57:19"},
      {"29 Mar 1993 11:57:19 -0430", "1993-03-29 16:27:19"},
      {"1996/05/21", "1996-05-21 00:00:00"},
      {"Thursday, 1 April 1993 01:02 EST", "1993-04-01 06:02:00"},
      {"1 apr 93 01:02:03 pdt", "1993-04-01 08:02:03"},
      {"Sunday, 23-Nov-86 10:00:00 EDT", "1986-11-23 14:00:00"},
      {"23-Nov-86", "1986-11-23 00:00:00"},
      {"Wed Jan 19 07:05:51 1983", "1983-01-19 07:05:51"},
      {"Wed Jan 19 07:05:51 EST 1983", "1983-01-19 12:05:51"},
      {"Wed Jan 19 07:05:51 +0100 1983", "1983-01-19 06:05:51"},
      {"May 20, 1993", "1993-05-20 00:00:00"},
      {"May 20, 1993 3:04 PM", "1993-05-20 15:04:00"},
      {"20 Sept. 1993 12:04 am", "1993-09-20 00:04:00"},
      {"Mar, 6 Apr 1993 10:00:00 +02", "1993-04-06 08:00:00"},
      {"S\xE1"
       "b, 3 Apr 1993 10:00:00 GMT+12",
       "1993-04-02 22:00:00"},
      {"Di., 6 Apr 93 10:00:00 EDT(-0400)", "1993-04-06 14:00:00"},
      {"6 Apr 93 10:00:00 +0200 (MET (really) DST)", "1993-04-06 08:00:00"},
      {"6 (sixth) Apr\n 1993 10 : 00 : 01 +0000", "1993-04-06 10:00:01"},
      {"6 Apr 93 10:00:00 -0500 EDT", "1993-04-06 15:00:00"},
      {"6 Apr 93 10:00:00 MET DST", "1993-04-06 10:00:00"},
      {"6 Apr 93 10:00:00 A", "1993-04-06 10:00:00"},
      {"6 Apr 93 1000 GMT", "1993-04-06 10:00:00"},
      {"6 Apr 93 10.30.15", "1993-04-06 10:30:15"},
      {"1993-04-06T10:00:00.250+05:30", "1993-04-06 04:30:00"},
      {"1993-04-06 10:00Z", "1993-04-06 10:00:00"},
      {"19930406T100001Z", "1993-04-06 10:00:01"},
      {"1993-04-06", "1993-04-06 00:00:00"},
      {"1 Jan 49 00:00 UT", "2049-01-01 00:00:00"},
      {"1 Jan 50 00:00 UT", "1950-01-01 00:00:00"},
      {"1 Jan 100 00:00 UT", "2000-01-01 00:00:00"},
      {"31 Dec 2016 23:59:60 GMT", "2017-01-01 00:00:00"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(inUtc(text), expected) << text;
}

TEST(Date, RefusesWhatIsAmbiguousOrImpossible) {
  for (const char* text : {"", "05/15/93", "5/6/1993 10:00", "+60days", "soon", "30 Feb 1993", "Apr 1993", "10:00 GMT",
                           "6 Apr 93 25:00", "6 Apr 93 10:61", "1993-13-01", "6 Apr 19933", "0 Apr 1993", "6 Foo 1993",
                           "99999999999999999999 Apr 1993", "(6 Apr 1993"}) {
    EXPECT_EQ(inUtc(text), "unreadable") << text;
  }
}

}  // namespace
}  // namespace tidings
