// One connected socket with its buffers, for a thread that may block. Whatever waits for input also sends what it
// can, so two sides that both pipeline never wait for each other.
#pragma once

#include <atomic>
#include <chrono>
#include <stdexcept>

#include "wire/framing.h"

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

class Wire {
 public:
  using Duration = std::chrono::milliseconds;

  // Owns `socket` from now on. No wait lasts longer than `patience` without a byte moving.
  Wire(int socket, Duration patience);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  // Returns whether more came within `wait`. Views of the inbox are no longer good. Throws Hangup at the end.
  bool fill(Duration wait);
  void need();
  std::string_view awaitLine();  // not yet dropped
  Inbox::Block awaitBlock(size_t limit);

  // Sends what it can of `out` at once, and waits only while more than `mostLeft` bytes are unsent.
  void send(size_t mostLeft);
  [[nodiscard]] size_t unsent() const { return out.size() - sent_; }
  // Sends the rest, and reads on for a moment: closing with unread input would reset the connection and lose it.
  void finish();

  // How long it has been waiting for the other side without a byte moving. For any thread.
  [[nodiscard]] Duration silence() const;
  // These two are for any thread. After the first, it can still write.
  void stopReading();
  void abort();
  // Throws Hangup after abort().
  void checkNotAborted() const;

  Inbox in;
  std::string out;

 private:
  [[nodiscard]] bool ready(bool reading, Duration wait) const;
  bool sendSome();
  bool receive();

  const int socket_;
  const Duration patience_;
  size_t sent_ = 0;
  mutable std::atomic<int64_t> waitingSinceMs_ = 0;  // 0 once a byte has moved
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> aborted_ = false;
};

}  // namespace tidings
