#include "addon/socket_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "system/errors.h"

namespace tidings {

SocketSource::SocketSource(int socket, uint64_t bytes, std::chrono::seconds patience)
    : socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)), left_(bytes), patience_(patience) {}

SocketSource::~SocketSource() {
  if (socket_ >= 0) ::close(socket_);
}

size_t SocketSource::read(std::span<char> into) {
  if (socket_ < 0) throw TryLater("the server has run out of file descriptors");
  while (left_ > 0 && fault_.empty() && !stopped_) {
    const ssize_t count = recv(socket_, into.data(), std::min<uint64_t>(into.size(), left_), 0);
    if (count > 0) {
      left_ -= static_cast<uint64_t>(count);
      return static_cast<size_t>(count);
    }
    pollfd watched{socket_, POLLIN, 0};
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
      fault_ = "the upload broke off";
    } else if (poll(&watched, 1, static_cast<int>(patience_.count() * 1000)) == 0) {
      fault_ =
          "nothing came for " + std::to_string(patience_.count()) + " seconds, which is the limit (http-idle-seconds)";
    }
  }
  return 0;
}

Ending SocketSource::ending() const {
  if (left_ == 0) return {};
  return {stopped_ ? "the server stopped during the upload" : fault_, true};
}

void SocketSource::stop() {
  stopped_ = true;
  shutdown(socket_, SHUT_RD);
}

}  // namespace tidings
