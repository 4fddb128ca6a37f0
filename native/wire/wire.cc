#include "wire/wire.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "system/freed_memory.h"

namespace tidings {
namespace {

using Steady = std::chrono::steady_clock;

constexpr Wire::Duration kLastWords{2000};
constexpr Wire::Duration kIdleAfter{1000};
constexpr size_t kLongestSkipped = size_t{64} << 10;

int64_t steadyMs() { return std::chrono::duration_cast<Wire::Duration>(Steady::now().time_since_epoch()).count(); }

std::string inSeconds(Wire::Duration time) { return std::to_string(time.count() / 1000) + " seconds"; }

}  // namespace

Wire::Wire(int socket, Duration patience)
    : socket_(socket), patience_(patience), transport_(std::make_unique<SocketTransport>(socket)) {
  fcntl(socket_, F_SETFL, fcntl(socket_, F_GETFL) | O_NONBLOCK);
}

Wire::~Wire() { ::close(socket_); }

std::string Wire::startTls(const TlsContext& context, Duration within, const std::string& serverName) {
  const auto deadline = Steady::now() + within;
  send(0);
  in = Inbox();
  auto made = std::make_unique<TlsTransport>(transport_, context, serverName);
  TlsTransport& tls = *made;
  transport_ = std::move(made);
  while (!tls.shakeHands()) {
    const auto left = std::chrono::ceil<Duration>(deadline - Steady::now());
    if (left.count() <= 0 || !ready(true, left)) throw Hangup("the TLS handshake took more than " + inSeconds(within));
  }
  waitingSinceMs_ = 0;
  secure_ = true;
  return tls.peerCertificate();
}

void Wire::startDeflate(ExpansionLimit limit) {
  send(0);
  in = Inbox();
  transport_ = std::make_unique<DeflateTransport>(std::move(transport_), limit, secure_);
  apart_ = secure_;
}

Wire::Duration Wire::silence() const {
  const int64_t since = waitingSinceMs_;
  return Duration(since == 0 ? 0 : steadyMs() - since);
}

bool Wire::ready(bool reading, Duration wait) const {
  if (reading && transport_->holdsInput()) return true;
  if (waitingSinceMs_ == 0) waitingSinceMs_ = steadyMs();
  pollfd watched{socket_, static_cast<int16_t>((reading ? POLLIN : 0) | (unsent() > 0 ? POLLOUT : 0)), 0};
  return poll(&watched, 1, static_cast<int>(std::max<int64_t>(wait.count(), 0))) != 0;
}

bool Wire::sendSome() {
  bool moved = transport_->flush();
  while (sent_ < out.size()) {
    const size_t count = transport_->write(std::string_view(out).substr(sent_));
    if (count == 0) break;
    sent_ += count;
    moved = true;
  }
  if (!moved) return false;
  waitingSinceMs_ = 0;
  if (sent_ >= out.size() - sent_) out.erase(0, std::exchange(sent_, 0));
  return true;
}

bool Wire::receive() {
  if (stopped_) throw Hangup("the server is stopping", Hangup::Cause::stopping);
  const size_t count = transport_->read(in.room());
  if (count == 0) return false;
  waitingSinceMs_ = 0;
  in.added(count);
  return true;
}

bool Wire::fill(Duration wait) {
  for (auto deadline = Steady::now() + wait;;) {
    const bool received = receive();  // first, since the other side may have said why it no longer reads
    if (received) return true;
    if (sendSome()) deadline = Steady::now() + wait;
    const auto left = std::chrono::ceil<Duration>(deadline - Steady::now());
    if (left.count() <= 0 || !ready(true, left)) return false;
  }
}

bool Wire::awaitMore(Duration wait) { return ready(true, wait) && receive(); }

void Wire::need() {
#ifdef TCP_QUICKACK
  // A sender such as pullnews holds back the end of an article until its start has been acknowledged.
  const int yes = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_QUICKACK, &yes, sizeof yes);
#endif
  if (fill(std::min(kIdleAfter, patience_))) return;
  in.shrink();
  if (out.empty()) out.shrink_to_fit();
  transport_->shrink();
  const FreedMemory freed;
  // Not fill(), which would take the buffers again.
  const auto comesWithin = [this](Duration wait) { return wait.count() > 0 && ready(true, wait); };
  bool came = comesWithin(std::min(kIdleAfter, patience_ - kIdleAfter));
  if (!came) {
    freed.giveBack();
    came = comesWithin(patience_ - (2 * kIdleAfter));
  }
  if (came && fill(patience_)) return;
  throw Hangup("nothing came for " + inSeconds(patience_) + " (nntp-idle-seconds)");
}

std::string_view Wire::awaitLine() {
  for (;; need()) {
    if (const auto line = in.peekLine()) return *line;
  }
}

std::string Wire::skipLine() {
  std::string_view part = in.takeLinePart();
  std::string start(part.substr(0, kLongestLine));
  for (size_t skipped = part.size(); skipped <= kLongestSkipped; skipped += part.size()) {
    if (part.ends_with('\n')) return start;
    need();
    part = in.takeLinePart();
  }
  throw Hangup("a line is far over the limit of " + std::to_string(kLongestLine) + " bytes");
}

Inbox::Block Wire::awaitBlock(size_t limit) {
  for (;; need()) {
    if (const auto block = in.takeBlock(limit)) return *block;
  }
}

void Wire::send(size_t mostLeft) {
  for (sendSome(); unsent() > mostLeft; sendSome()) {
    if (!ready(false, patience_)) throw Hangup("the other side read nothing for " + inSeconds(patience_));
  }
}

void Wire::finish() {
  const auto deadline = Steady::now() + kLastWords;
  const auto left = [deadline] { return std::chrono::ceil<Duration>(deadline - Steady::now()); };
  std::array<char, 4096> unwanted{};
  const auto sendRest = [&] {
    while (unsent() > 0 && left().count() > 0 && ready(false, left())) sendSome();
  };
  sendRest();
  if (unsent() == 0) transport_->endOutput();
  sendRest();
  transport_ = std::make_unique<SocketTransport>(socket_);
  shutdown(socket_, SHUT_WR);
  while (unsent() == 0 && left().count() > 0 && ready(true, left())) {
    if (recv(socket_, unwanted.data(), unwanted.size(), 0) <= 0) break;
  }
}

void Wire::stopReading() {
  stopped_ = true;
  shutdown(socket_, SHUT_RD);
}

void Wire::abort() {
  stopped_ = aborted_ = true;
  shutdown(socket_, SHUT_RDWR);
}

void Wire::checkNotAborted() const {
  if (aborted_) throw Hangup("the server is stopping", Hangup::Cause::stopping);
}

}  // namespace tidings
