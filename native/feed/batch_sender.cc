#include "feed/batch_sender.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "system/errors.h"

namespace tidings {

constexpr size_t kSentPieceBytes = size_t{576} << 10;  // what one read of the log gives
constexpr size_t kPartsAtOnce = 512;
constexpr std::string_view kChunkEnd = "\r\n";
constexpr std::chrono::milliseconds kLongestTurn{50};
constexpr int kLongestWaitMs = 2;

BatchSender::BatchSender(BatchWriter& writer, int socket, bool chunked)
    : writer_(writer), chunked_(chunked), socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
  if (socket_ < 0) throw TryLater("the server has run out of file descriptors");
}

BatchSender::~BatchSender() { ::close(socket_); }

BatchSender::Turn BatchSender::takeTurn() {
  Turn turn;
  const SteadyTime end = steadyNow() + kLongestTurn;
  do {
    const size_t count = nextPiece();
    turn.bytes += count;
    turn.ended = count == 0;
    if (turn.ended) break;
    for (const std::string_view part : sendWhileTaken(end)) turn.unsent += part;
  } while (turn.unsent.empty() && steadyNow() < end);
  return turn;
}

size_t BatchSender::nextPiece() {
  piece_.assign(chunked_ ? 1 : 0, {});
  const size_t count = writer_.gather(piece_, kSentPieceBytes);
  if (chunked_) {
    char* const head = chunkHead_.data();
    piece_.front() = {head, put(std::to_chars(head, head + 16, count, 16).ptr, kChunkEnd)};
    piece_.push_back(kChunkEnd);
  }
  return count;
}

// A broken connection is left for the caller to find too.
std::span<const std::string_view> BatchSender::sendWhileTaken(SteadyTime end) {
  std::array<iovec, kPartsAtOnce> vector{};
  std::span<std::string_view> left = piece_;
  while (!left.empty()) {
    const std::span<std::string_view> parts = left.first(std::min(left.size(), vector.size()));
    std::ranges::transform(parts, vector.begin(), [](std::string_view part) {
      return iovec{const_cast<char*>(part.data()), part.size()};  // NOLINT(*-const-cast): it is only read
    });
    msghdr message{};
    message.msg_iov = vector.data();
    message.msg_iovlen = static_cast<decltype(message.msg_iovlen)>(parts.size());
    const ssize_t count = sendmsg(socket_, &message, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) break;
    auto sent = static_cast<size_t>(std::max<ssize_t>(count, 0));
    for (; !left.empty() && sent >= left.front().size(); left = left.subspan(1)) sent -= left.front().size();
    if (left.data() == parts.data() + parts.size()) continue;
    left.front().remove_prefix(sent);
    pollfd watched{socket_, POLLOUT, 0};
    if (steadyNow() >= end || poll(&watched, 1, kLongestWaitMs) <= 0) break;
  }
  return left;
}

}  // namespace tidings
