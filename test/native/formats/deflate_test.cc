#include "wire/deflate.h"

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <random>

namespace tidings {
namespace {

// Gives back what was written, and moves a few bytes at a time, or none.
class Loop final : public Transport {
 public:
  explicit Loop(uint32_t seed) : random_(seed) {}

  size_t read(std::span<char> into) override {
    const size_t count = held_.copy(into.data(), some(into.size()));
    held_.erase(0, count);
    return count;
  }

  size_t write(std::string_view bytes) override {
    const size_t count = some(bytes.size());
    held_.append(bytes.substr(0, count));
    return count;
  }

  [[nodiscard]] bool holdsInput() const override { return !held_.empty(); }

 private:
  size_t some(size_t most) { return std::min(most, (size_t{1} << (random_() % 16)) - 1); }

  std::mt19937 random_;
  std::string held_;
};

// It shrinks at random moments, and reads only while the transport says that it has more.
std::string carried(std::string_view text, ExpansionLimit limit, uint32_t seed) {
  std::mt19937 random(seed);
  DeflateTransport transport(std::make_unique<Loop>(seed), limit, seed % 2 == 0);
  std::string back;
  std::array<char, 5000> room{};
  while (!text.empty() || transport.heldOutput() > 0 || transport.holdsInput()) {
    transport.flush();
    if (!text.empty()) text.remove_prefix(transport.write(text.substr(0, 1 + (random() % 90'000))));
    if (random() % 4 == 0) transport.shrink();
    if (transport.holdsInput()) back.append(room.data(), transport.read({room.data(), 1 + (random() % room.size())}));
  }
  return back;
}

TEST(Deflate, CarriesAnyBytesHoweverTheyAreCut) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    while (text.size() < 200'000) text.append(random() % 50 == 0 ? seed * 40 : 1, static_cast<char>(random()));
    EXPECT_TRUE(carried(text, {0, 1000}, seed) == text) << seed;
  }
}

TEST(Deflate, RemembersWhatCameBeforeItShrank) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data());
  DeflateTransport sender(std::make_unique<SocketTransport>(ends[0]), {1000, 1}, false);
  DeflateTransport receiver(std::make_unique<SocketTransport>(ends[1]), {1000, 1}, false);
  std::array<char, 100> room{};
  for (const std::string_view line : {"GROUP misc.test\r\n", "STAT\r\n", "GROUP misc.test\r\n"}) {
    sender.write(line);
    EXPECT_EQ(std::string_view(room.data(), receiver.read(room)), line);
    receiver.shrink();
  }
  for (const int end : ends) close(end);
}

TEST(Deflate, LimitsExpansionOnlyPastTheFreeBytes) {
  const std::string text(500'000, 'x');
  EXPECT_TRUE(carried(text, {text.size(), 10}, 1) == text);
  EXPECT_THROW(carried(text, {text.size() - 1, 10}, 1), Hangup);
}

}  // namespace
}  // namespace tidings
