#include <gtest/gtest.h>

#include <random>

#include "policy/glob.h"
#include "system/errors.h"
#include "wire/framing.h"

namespace tidings {
namespace {

// Each command line, and then its block or the size of one that was too long.
std::vector<std::string> decodedInPieces(std::string_view wire, size_t piece, size_t limit) {
  std::vector<std::string> found;
  Inbox inbox;
  for (bool inBlock = false; !wire.empty();) {
    const std::span<char> room = inbox.room();
    const size_t count = wire.copy(room.data(), std::min(piece, room.size()));
    inbox.added(count);
    wire.remove_prefix(count);
    for (bool more = true; more;) {
      if (inBlock) {
        const auto block = inbox.takeBlock(limit);
        if (block) found.push_back(block->size > limit ? std::to_string(block->size) : std::string(block->bytes));
        more = block.has_value();
      } else {
        const auto line = inbox.peekLine();
        if (line) found.emplace_back(*line);
        if (line) inbox.dropLine();
        more = line.has_value();
      }
      inBlock = inBlock != more;
    }
  }
  return found;
}

TEST(WireFraming, GivesBackWhatWasStuffedHoweverItIsCut) {
  for (unsigned seed = 1; seed <= 200; ++seed) {
    std::mt19937 random(seed);
    std::string wire;
    std::vector<std::string> expected;
    for (int block = 0; block < 5; ++block) {
      std::string text(random() % (seed % 10 == 0 ? 40'000 : 40), 'x');
      for (char& c : text) c = std::string_view("..\r\n\nx\0", 7)[random() % 7];
      appendBlock(wire += "GO\r\n", text);
      if (!text.empty() && !text.ends_with('\n')) text += '\n';
      expected.insert(expected.end(), {"GO", text.size() > 30'000 ? std::to_string(text.size()) : text});
    }
    for (const size_t piece : {1UL, 2UL, 7UL, 100'000UL})
      ASSERT_EQ(decodedInPieces(wire, piece, 30'000), expected) << seed;
  }
}

TEST(WireFraming, KeepsLinesOfEveryLengthAndAnyStrayEnds) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    std::mt19937 random(seed);
    std::string wire;
    std::vector<std::string> expected;
    for (int block = 0; block < 20; ++block) {
      std::string text;
      wire += "GO\r\n";
      for (size_t lines = random() % 60; lines > 0; --lines) {
        std::string line(random() % 130, static_cast<char>('a' + (lines % 26)));
        if (line.size() > 1 && random() % 8 == 0)
          line[random() % 2 == 0 ? 0 : random() % line.size()] = ".\r\n"[random() % 3];
        wire += (line.starts_with('.') ? "." : "") + line + "\r\n";
        text += line + "\n";
      }
      wire += ".\r\n";
      expected.insert(expected.end(), {"GO", text});
    }
    for (const size_t piece : {1UL, 1500UL, 100'000UL})
      ASSERT_EQ(decodedInPieces(wire, piece, 30'000), expected) << seed;
  }
}

TEST(WireFraming, TakesBareLineEndsOnlyFromSomeoneWhoTypesThem) {
  using Texts = std::vector<std::string>;
  EXPECT_EQ(decodedInPieces("GO\n..a\n.\n", 1, 99), (Texts{"GO", ".a\n"}));
  EXPECT_EQ(decodedInPieces("GO\r\na\n.\r\n.\nb\r\n.\r\n", 1, 99), (Texts{"GO", "a\n.\n\nb\n"}));
  EXPECT_THROW(decodedInPieces(std::string(kLongestLine, 'x'), 100, 99), BadRequest);
}

bool fitsSlowly(std::string_view pattern, std::string_view text) {  // NOLINT(misc-no-recursion)
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '*')
    return fitsSlowly(pattern.substr(1), text) || (!text.empty() && fitsSlowly(pattern, text.substr(1)));
  return !text.empty() && (pattern[0] == '?' || pattern[0] == text[0]) && fitsSlowly(pattern.substr(1), text.substr(1));
}

TEST(Globs, AgreeWithBacktracking) {
  for (unsigned seed = 1; seed <= 3000; ++seed) {
    std::mt19937 random(seed);
    std::string pattern(random() % 7, ' ');
    std::string text(random() % 9, ' ');
    for (char& c : pattern) c = "ab*?"[random() % 4];
    for (char& c : text) c = "ab"[random() % 2];
    const std::string lead(seed % 130, 'x');
    ASSERT_EQ(Glob(lead + pattern, false).matches(lead + text), fitsSlowly(pattern, text)) << pattern << " " << text;
  }
  EXPECT_TRUE(Glob("caf? \\*", true).matches("CAF\xC3\xA9 *"));
  EXPECT_FALSE(Glob("caf??", false).matches("caf\xC3\xA9"));
  EXPECT_TRUE(Wildmat("a*,!*b,*c*").matches("acb"));
  EXPECT_FALSE(Wildmat("a*,!*b,*c*").matches("abb"));
}

}  // namespace
}  // namespace tidings
