// zstd, through the system's libzstd.
#include <bit>
#include <new>

#include "batch/codec.h"
#include "system/shared_library.h"

namespace tidings {
namespace {

template <typename Byte>
struct ZstdBuffer {
  Byte* bytes;
  size_t size;
  size_t done;
};

constexpr int kWindowLogMax = 100;
enum ZstdError : uint8_t { zstdFine = 0, zstdWindowTooLarge = 16, zstdOutOfMemory = 64 };

struct StreamCalls {
  using Run = size_t(void*, ZstdBuffer<char>*, ZstdBuffer<const char>*);

  void* (*create)() = libzstd().function<void*()>("ZSTD_createDCtx");
  size_t (*release)(void*) = libzstd().function<size_t(void*)>("ZSTD_freeDCtx");
  size_t (*set)(void*, int, int) = libzstd().function<size_t(void*, int, int)>("ZSTD_DCtx_setParameter");
  Run* run = libzstd().function<Run>("ZSTD_decompressStream");
  int (*errorOf)(size_t) = libzstd().function<int(size_t)>("ZSTD_getErrorCode");
};

const StreamCalls& streamCalls() {
  static const StreamCalls kLoaded;
  return kLoaded;
}

class ZstdDecoder final : public Decoder {
 public:
  explicit ZstdDecoder(uint64_t windowBytes) : context_(zstd_.create(), zstd_.release) {
    if (!context_) throw std::bad_alloc();
    zstd_.set(context_.get(), kWindowLogMax, 63 - std::countl_zero(windowBytes));
  }

  Step run(std::string_view& in, std::span<char>& out) override {
    ZstdBuffer<const char> from{in.data(), in.size(), 0};
    ZstdBuffer<char> to{out.data(), out.size(), 0};
    const size_t result = zstd_.run(context_.get(), &to, &from);
    in.remove_prefix(from.done);
    out = out.subspan(to.done);
    const int error = zstd_.errorOf(result);
    if (error == zstdOutOfMemory) throw std::bad_alloc();
    if (error != zstdFine) return error == zstdWindowTooLarge ? Step::windowTooLarge : Step::corrupt;
    return result == 0 ? Step::end : Step::more;
  }

 private:
  StreamCalls zstd_ = streamCalls();
  std::unique_ptr<void, size_t (*)(void*)> context_;
};

}  // namespace

std::unique_ptr<Decoder> zstdDecoder(uint64_t windowBytes) { return std::make_unique<ZstdDecoder>(windowBytes); }

}  // namespace tidings
