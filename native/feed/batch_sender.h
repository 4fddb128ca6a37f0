// Sends a batch straight to the socket of an HTTP response whose head has gone. It works in short turns, and never
// waits long for the receiver: what the socket does not take soon is handed back, to be sent as any other response
// would be.
#pragma once

#include "feed/batch_writer.h"

namespace tidings {

class BatchSender {
 public:
  struct Turn {
    uint64_t bytes = 0;  // of the batch, those in `unsent` too
    std::string unsent;  // already framed; it must reach the socket before the next turn
    bool ended = false;  // the last chunk, which is empty, is left to the caller
  };

  // Works on a copy of the descriptor, which must not block.
  BatchSender(BatchWriter& writer, int socket, bool chunked);
  BatchSender(const BatchSender&) = delete;
  BatchSender& operator=(const BatchSender&) = delete;
  ~BatchSender();

  Turn takeTurn();

 private:
  // Returns how many bytes of the batch it has.
  size_t nextPiece();
  // Returns what is left of the piece.
  std::span<const std::string_view> sendWhileTaken(SteadyTime end);

  BatchWriter& writer_;
  const bool chunked_;
  const int socket_;
  std::array<char, 24> chunkHead_{};
  std::vector<std::string_view> piece_;
};

}  // namespace tidings
