#include "wire/transport.h"

#include <sys/socket.h>

#include <cerrno>
#include <system_error>

namespace tidings {
namespace {

size_t bytesMoved(ssize_t count) {
  if (count >= 0) return static_cast<size_t>(count);
  if (errno == EAGAIN || errno == EINTR) return 0;
  throw Hangup("the connection broke: " + std::generic_category().message(errno));
}

}  // namespace

size_t SocketTransport::read(std::span<char> into) {
  const ssize_t count = recv(socket_, into.data(), into.size(), 0);
  if (count == 0) throw Hangup("the other side closed the connection", Hangup::Cause::closed);
  return bytesMoved(count);
}

size_t SocketTransport::write(std::string_view bytes) {
  return bytesMoved(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

}  // namespace tidings
