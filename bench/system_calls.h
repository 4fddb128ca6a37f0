// What the benchmark's two C++ programs share.
#pragma once

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

inline void check(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  std::_Exit(1);
}

inline double secondsOn(clockid_t clock) {
  timespec now{};
  check(clock_gettime(clock, &now) == 0, "clock");
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

inline void turnOn(int socket, int tcpOption) {
  const int on = 1;
  check(setsockopt(socket, IPPROTO_TCP, tcpOption, &on, sizeof on) == 0, "setsockopt");
}

inline sockaddr_in loopback(in_port_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
}

inline int connectTo(in_port_t port) {
  const int peer = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = loopback(port);
  check(peer >= 0 && connect(peer, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "connect");
  turnOn(peer, TCP_NODELAY);
  return peer;
}

inline void writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    check(count > 0, "write");
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}
