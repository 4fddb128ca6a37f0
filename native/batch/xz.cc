// xz, through the system's liblzma.
#include <array>
#include <new>

#include "batch/codec.h"
#include "system/shared_library.h"

namespace tidings {
namespace {

struct LzmaStream {
  const char* nextIn;
  size_t availableIn;
  uint64_t totalIn;
  char* nextOut;
  size_t availableOut;
  uint64_t totalOut;
  std::array<void*, 6> pointers;  // the allocator, the state, and four that are reserved
  std::array<uint64_t, 2> reservedNumbers;
  std::array<size_t, 2> reservedSizes;
  std::array<int, 2> reservedEnums;
};

enum LzmaStatus : uint8_t { lzmaOk = 0, lzmaEnd = 1, lzmaOutOfMemory = 5, lzmaOverLimit = 6, lzmaNoProgress = 10 };

struct Lzma {
  int (*start)(LzmaStream*, uint64_t memoryLimit, uint32_t flags);
  int (*run)(LzmaStream*, int action);
  void (*end)(LzmaStream*);
};

Lzma loadLzma() {
  const SharedLibrary lzma("liblzma", {"liblzma.so.5", "liblzma.5.dylib", "/opt/homebrew/lib/liblzma.5.dylib"},
                           "the input is compressed with xz");
  return {lzma.function<int(LzmaStream*, uint64_t, uint32_t)>("lzma_stream_decoder"),
          lzma.function<int(LzmaStream*, int)>("lzma_code"), lzma.function<void(LzmaStream*)>("lzma_end")};
}

const Lzma& lzma() {
  static const Lzma kLoaded = loadLzma();
  return kLoaded;
}

class XzDecoder final : public Decoder {
 public:
  explicit XzDecoder(uint64_t windowBytes) {
    constexpr uint64_t kBesidesWindow = uint64_t{256} << 10;
    if (lzma_.start(&stream_, windowBytes + kBesidesWindow, 0) != lzmaOk) throw std::bad_alloc();
  }
  XzDecoder(const XzDecoder&) = delete;
  XzDecoder& operator=(const XzDecoder&) = delete;
  ~XzDecoder() override { lzma_.end(&stream_); }

  Step run(std::string_view& in, std::span<char>& out) override {
    stream_.nextIn = in.data();
    stream_.availableIn = in.size();
    stream_.nextOut = out.data();
    stream_.availableOut = out.size();
    const int status = lzma_.run(&stream_, 0);
    in.remove_prefix(in.size() - stream_.availableIn);
    out = out.last(stream_.availableOut);
    if (status == lzmaOutOfMemory) throw std::bad_alloc();
    if (status == lzmaEnd) return Step::end;
    if (status == lzmaOverLimit) return Step::windowTooLarge;
    return status == lzmaOk || status == lzmaNoProgress ? Step::more : Step::corrupt;
  }

 private:
  Lzma lzma_ = lzma();
  LzmaStream stream_{};
};

}  // namespace

std::unique_ptr<Decoder> xzDecoder(uint64_t windowBytes) { return std::make_unique<XzDecoder>(windowBytes); }

}  // namespace tidings
