// COMPRESS DEFLATE (RFC 8054), as a transport over another. It uses the zlib that Node.js exports.
#pragma once

#include <exception>
#include <memory>

#include "system/bytes.h"
#include "wire/transport.h"

struct z_stream_s;

namespace tidings {

// All that has come may expand to `freeBytes`, or to `ratio` times its size if that is more.
struct ExpansionLimit {
  uint64_t freeBytes = 0;
  uint64_t ratio = 0;
};

class DeflateTransport final : public Transport {
 public:
  // With `apart`, nothing that is written refers to an earlier write.
  DeflateTransport(std::unique_ptr<Transport> beneath, ExpansionLimit limit, bool apart);

  size_t read(std::span<char> into) override;
  size_t write(std::string_view bytes) override;
  [[nodiscard]] bool holdsInput() const override { return holdsInput_ || beneath_->holdsInput(); }
  [[nodiscard]] size_t heldOutput() const override { return deflated_.size() + beneath_->heldOutput(); }
  bool flush() override;
  void endOutput() override { beneath_->endOutput(); }
  void shrink() override;

 private:
  using Stream = std::unique_ptr<z_stream_s, void (*)(z_stream_s*)>;

  z_stream_s& inflater();
  z_stream_s& deflater();

  const ExpansionLimit limit_;
  const bool apart_;
  Stream inflater_;     // none while it is quiet between two blocks
  std::string window_;  // what the next one needs of the last
  uint64_t bytesIn_ = 0;
  uint64_t bytesOut_ = 0;
  Stream deflater_;  // none while it is quiet: each write ends on a byte, so a new one can carry on the stream
  std::unique_ptr<Transport> beneath_;
  Buffer received_;
  std::string deflated_;
  std::exception_ptr ended_;  // why no more will come; it is thrown once what came before has been read
  bool holdsInput_ = false;
};

}  // namespace tidings
