// What carries a connection's bytes: a socket, or a layer such as TLS over another transport. No call waits.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tidings {

// The connection is of no more use.
struct Hangup : std::runtime_error {
  enum class Cause : uint8_t {
    failed,
    closed,          // by the other side
    stopping,        // this server is
    unknownCommand,  // the other side answered 500
  };

  explicit Hangup(const std::string& message, Cause why = Cause::failed) : runtime_error(message), cause(why) {}

  Cause cause;
};

class Transport {
 public:
  virtual ~Transport() = default;

  // These two return how many bytes they took, which is 0 if the socket is not ready. They throw Hangup at its end.
  virtual size_t read(std::span<char> into) = 0;
  virtual size_t write(std::string_view bytes) = 0;

  // Whether read() may have more without the socket's being ready.
  [[nodiscard]] virtual bool holdsInput() const { return false; }
  // Bytes that are yet to reach the socket. flush() sends what it can of them, and returns whether any went.
  [[nodiscard]] virtual size_t heldOutput() const { return 0; }
  virtual bool flush() { return false; }
  // Says that nothing more will be written, which may add to the held output.
  virtual void endOutput() {}
  // Gives back the memory that a quiet connection does not need.
  virtual void shrink() {}
};

class SocketTransport final : public Transport {
 public:
  // The socket stays the caller's, and must not block.
  explicit SocketTransport(int socket) : socket_(socket) {}

  size_t read(std::span<char> into) override;
  size_t write(std::string_view bytes) override;

 private:
  const int socket_;
};

}  // namespace tidings
