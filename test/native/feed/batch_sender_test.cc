#include "feed/batch_sender.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include "support/scratch_site.h"

namespace tidings {
namespace {

// What arrives, in order: from the socket, and then from the caller. A receiver that is not `reading` takes nothing
// until a turn has ended.
std::string sendBatch(ScratchSite& site, Packing packing, bool reading) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  for (const int end : ends) fcntl(end, F_SETFL, O_NONBLOCK);
  Stopwatch watch(Stage::route);
  BatchWriter writer(site.store(), planBatch(site.store(), "north", UINT64_MAX).value_or(BatchPlan{}), packing, watch);
  BatchSender sender(writer, ends[0], false);
  std::string received;
  const auto receive = [&] {
    std::array<char, 3000> piece{};
    for (ssize_t count = 0; (count = recv(ends[1], piece.data(), piece.size(), 0)) > 0;)
      received.append(piece.data(), static_cast<size_t>(count));
  };
  uint64_t counted = 0;
  for (BatchSender::Turn turn; !turn.ended; counted += turn.bytes) {
    auto taking = std::async(std::launch::async, [&sender] { return sender.takeTurn(); });
    while (reading && taking.wait_for(std::chrono::microseconds(100)) != std::future_status::ready) receive();
    turn = taking.get();
    receive();
    received += turn.unsent;
  }
  for (const int end : ends) close(end);
  EXPECT_EQ(counted, received.size());
  return received;
}

TEST(BatchSender, SendsOrHandsBackEachByteOnce) {
  ScratchSite site;
  site.setSys("north:all/all");
  std::vector<std::string> texts;
  for (uint64_t number = 1; number <= 4000; ++number)
    texts.push_back(article(number, "misc.test", "", std::string(number == 900 ? 1'500'000 : number % 50, 'x')));
  site.upload(batchOf(texts));
  for (uint64_t number = 1; number <= texts.size(); ++number) texts[number - 1] = site.fetch(number);
  for (const bool reading : {false, true}) {
    EXPECT_TRUE(sendBatch(site, Packing::none, reading) == batchOf(texts)) << reading;
    EXPECT_TRUE(sendBatch(site, Packing::cunbatch, reading) == "#! cunbatch\n" + compressed(batchOf(texts))) << reading;
  }
}

}  // namespace
}  // namespace tidings
