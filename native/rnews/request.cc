#include "rnews/request.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <memory>
#include <system_error>

#include "rnews/exit.h"

namespace tidings::rnews {
namespace {

bool mayTryAgain() { return errno == EAGAIN || errno == EINTR; }

std::string lastError() { return std::generic_category().message(errno); }

// The request, a piece at a time. A file's length is sent ahead, so that the server can read a long one faster.
class RequestPieces {
 public:
  RequestPieces() : left_(lengthOfFile()) {
    head_ = "POST /api/v1/batches?label=standard+input HTTP/1.1\r\nHost: localhost\r\n";
    head_ += left_ ? "Content-Length: " + std::to_string(*left_) : "Transfer-Encoding: chunked";
    head_ += "\r\n\r\n";
    unsent = head_;
  }

  [[nodiscard]] bool wantsInput() const { return unsent.empty() && !ended_; }

  // A failure leaves the request unfinished. If it were ended, the server might take half of a bare article.
  void readInput() {
    char* start = buffer_->data() + kFraming;
    const ssize_t count = read(STDIN_FILENO, start, std::min(kPiece, left_.value_or(kPiece)));
    if (count < 0 && mayTryAgain()) return;
    if (count < 0) throw CommandError(Exit::kTryLater, "the input broke off: " + lastError());
    if (count == 0 && left_) throw CommandError(Exit::kTryLater, "the input broke off: the file became shorter");
    const auto size = static_cast<size_t>(count);
    if (left_) *left_ -= size;
    ended_ = left_.value_or(size) == 0;
    unsent = left_ ? std::string_view(start, size) : asChunk(start, size);
  }

  std::string_view unsent;

 private:
  static constexpr size_t kPiece = 64 << 10;
  static constexpr size_t kFraming = 16;
  using Buffer = std::array<char, kFraming + kPiece + kFraming>;

  static std::optional<size_t> lengthOfFile() {
    struct stat input{};
    const off_t at = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (at < 0 || fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode) || input.st_size <= at)
      return std::nullopt;
    return static_cast<size_t>(input.st_size - at);
  }

  static std::string_view asChunk(char* start, size_t size) {
    constexpr std::string_view kEnd = "\r\n";
    std::array<char, kFraming> line{};
    char* lineEnd = std::ranges::copy(kEnd, std::to_chars(line.data(), line.data() + line.size(), size, 16).ptr).out;
    return {std::copy_backward(line.data(), lineEnd, start), std::ranges::copy(kEnd, start + size).out};
  }

  std::optional<size_t> left_;
  bool ended_ = false;
  std::string head_;
  std::unique_ptr<Buffer> buffer_ = std::make_unique<Buffer>();
};

std::optional<Response> receive(int server, std::string& received) {
  std::array<char, 16 << 10> piece{};
  const ssize_t count = read(server, piece.data(), piece.size());
  if (count < 0 && mayTryAgain()) return std::nullopt;
  if (count > 0) received.append(piece.data(), static_cast<size_t>(count));
  std::optional<Response> response = responseIn(received, count <= 0);
  if (response || count > 0) return response;
  throw CommandError(Exit::kTryLater, "the connection to the server failed: the other side closed the connection");
}

}  // namespace

int connectToServer(const std::string& folder) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::string path = folder + "/tidings.sock";
  if (path.size() >= sizeof address.sun_path)
    path =
        "/proc/self/fd/" + std::to_string(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) + "/tidings.sock";
  std::ranges::copy(path, std::begin(address.sun_path));
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  const bool connected = server >= 0 && fcntl(server, F_SETFD, FD_CLOEXEC) == 0 &&
                         connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                         fcntl(server, F_SETFL, O_NONBLOCK) == 0;
  return connected ? server : -1;
}

Response postStandardInput(int server) {
  RequestPieces request;
  std::string received;
  // A server that stops reading may still have answered.
  for (bool sending = true;;) {
    const bool hasOutput = sending && !request.unsent.empty();
    std::array<pollfd, 2> watched{{{server, static_cast<short>(hasOutput ? POLLIN | POLLOUT : POLLIN), 0},
                                   {sending && request.wantsInput() ? STDIN_FILENO : -1, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0 && !mayTryAgain())
      throw CommandError(Exit::kTryLater, "the connection to the server failed: " + lastError());
    if ((watched[0].revents & ~POLLOUT) != 0) {
      if (std::optional<Response> response = receive(server, received)) return std::move(*response);
    }
    if (watched[1].revents != 0) request.readInput();
    if (!sending || request.unsent.empty()) continue;
    const ssize_t count = write(server, request.unsent.data(), request.unsent.size());
    if (count > 0) request.unsent.remove_prefix(static_cast<size_t>(count));
    sending = count > 0 || mayTryAgain();
    if (!sending) shutdown(server, SHUT_WR);
  }
}

}  // namespace tidings::rnews
