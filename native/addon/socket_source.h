// The rest of an HTTP body, read straight from its socket. Through Node.js each byte is copied twice more, and
// collected as garbage.
#pragma once

#include <atomic>
#include <chrono>

#include "batch/source.h"

namespace tidings {

class SocketSource final : public Source {
 public:
  // Works on a copy of the descriptor, which must not block.
  SocketSource(int socket, uint64_t bytes, std::chrono::seconds patience);
  SocketSource(const SocketSource&) = delete;
  SocketSource& operator=(const SocketSource&) = delete;
  ~SocketSource() override;

  size_t read(std::span<char> into) override;
  [[nodiscard]] Ending ending() const override;

  // These may be called from any thread.
  void stop();
  [[nodiscard]] uint64_t left() const { return left_; }

 private:
  const int socket_;
  std::atomic<uint64_t> left_;
  const std::chrono::seconds patience_;
  std::atomic<bool> stopped_ = false;
  std::string fault_;
};

}  // namespace tidings
