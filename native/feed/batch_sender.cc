#include "feed/batch_sender.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "system/errors.h"

namespace tidings {

constexpr size_t kSentPieceBytes = size_t{256} << 10;  // so that it is sent from the cache that it was made in
constexpr size_t kChunkHeadBytes = 16;
constexpr std::string_view kChunkEnd = "\r\n";
constexpr std::chrono::milliseconds kLongestTurn{50};
constexpr int kLongestWaitMs = 2;

BatchSender::BatchSender(BatchWriter& writer, int socket, bool chunked)
    : writer_(writer),
      chunked_(chunked),
      buffer_(kChunkHeadBytes + kSentPieceBytes + kChunkEnd.size()),
      socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
  if (socket_ < 0) throw TryLater("the server has run out of file descriptors");
}

BatchSender::~BatchSender() { ::close(socket_); }

BatchSender::Turn BatchSender::takeTurn() {
  Turn turn;
  const SteadyTime end = steadyNow() + kLongestTurn;
  do {
    turn.unsent = nextPiece(turn);
    sendWhileTaken(turn.unsent, end);
  } while (turn.unsent.empty() && !turn.ended && steadyNow() < end);
  return turn;
}

std::string_view BatchSender::nextPiece(Turn& turn) {
  char* const start = buffer_.data() + kChunkHeadBytes;
  const size_t count = writer_.read({start, kSentPieceBytes});
  turn.bytes += count;
  turn.ended = count < kSentPieceBytes;
  if (!chunked_ || count == 0) return {start, count};
  std::array<char, 8> digits{};
  const auto head =
      std::string(digits.data(), std::to_chars(digits.data(), &digits.back(), count, 16).ptr).append(kChunkEnd);
  put(start - head.size(), head);
  return {start - head.size(), put(start + count, kChunkEnd)};
}

// A broken connection is left for the caller to find too.
void BatchSender::sendWhileTaken(std::string_view& bytes, SteadyTime end) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) return;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    pollfd watched{socket_, POLLOUT, 0};
    if (!bytes.empty() && (steadyNow() >= end || poll(&watched, 1, kLongestWaitMs) <= 0)) return;
  }
}

}  // namespace tidings
