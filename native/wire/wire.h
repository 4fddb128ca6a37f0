// One connected socket with its buffers, for a thread that may block. Whatever waits for input also sends what it
// can, so two sides that both pipeline never wait for each other.
#pragma once

#include <atomic>
#include <chrono>

#include "wire/deflate.h"
#include "wire/framing.h"
#include "wire/tls.h"

namespace tidings {

class Wire {
 public:
  using Duration = std::chrono::milliseconds;

  // Owns `socket` from now on. No wait lasts longer than `patience` without a byte moving.
  Wire(int socket, Duration patience);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  // From now on it speaks within TLS, on the side that `context` is for. What has come and has not been taken is
  // dropped, since anyone could have sent it. Throws Hangup unless the handshake is over `within` that time. A client
  // gets the server's certificate, and must check the name in it before it sends or believes anything.
  std::string startTls(const TlsContext& context, Duration within, const std::string& serverName = "");
  // From now on both directions are compressed. What has come and has not been taken is dropped.
  void startDeflate(ExpansionLimit limit);
  // Whether each reply should be sent by itself. Within TLS, the size of two that were compressed together could
  // show what they have in common (RFC 8054 section 7).
  [[nodiscard]] bool keepsRepliesApart() const { return apart_; }

  // Returns whether more came within `wait`. Views of the inbox are no longer good. Throws Hangup at the end.
  bool fill(Duration wait);
  // The same when nothing can have come yet, as after a reply. It saves a read that would find nothing.
  bool awaitMore(Duration wait);
  void need();
  std::string_view awaitLine();  // not yet dropped
  std::string skipLine();        // one that is too long; returns its start
  Inbox::Block awaitBlock(size_t limit);

  // Sends what it can of `out` at once, and waits only while more than `mostLeft` bytes are unsent.
  void send(size_t mostLeft);
  [[nodiscard]] size_t unsent() const { return out.size() - sent_ + transport_->heldOutput(); }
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
  std::unique_ptr<Transport> transport_;
  size_t sent_ = 0;
  bool secure_ = false;
  bool apart_ = false;
  mutable std::atomic<int64_t> waitingSinceMs_ = 0;  // 0 once a byte has moved
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> aborted_ = false;
};

}  // namespace tidings
