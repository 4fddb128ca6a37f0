#include "log/zstd_blocks.h"

#include <mutex>
#include <vector>

#include "system/errors.h"
#include "system/shared_library.h"

namespace tidings {
namespace {

constexpr int kZstdLevel = 7;
constexpr size_t kMostIdleDecoders = 4;

struct ZstdCalls {
  template <typename Signature>
  static Signature* find(const char* symbol) {
    return libzstd().function<Signature>(symbol);
  }
  using Create = void*();
  using Free = size_t(void*);
  using Compress = size_t(void* context, void* to, size_t room, const void* from, size_t size, const void* dictionary);
  using Decompress = size_t(void* context, void* to, size_t room, const void* from, size_t size, const void* dictionary,
                            size_t dictionarySize);

  unsigned (*isError)(size_t) = find<unsigned(size_t)>("ZSTD_isError");
  const char* (*errorName)(size_t) = find<const char*(size_t)>("ZSTD_getErrorName");
  size_t (*bound)(size_t) = find<size_t(size_t)>("ZSTD_compressBound");
  void* (*createDictionary)(const void*, size_t, int) = find<void*(const void*, size_t, int)>("ZSTD_createCDict");
  Free* freeDictionary = find<Free>("ZSTD_freeCDict");
  Create* createEncoder = find<Create>("ZSTD_createCCtx");
  Free* freeEncoder = find<Free>("ZSTD_freeCCtx");
  Compress* compress = find<Compress>("ZSTD_compress_usingCDict");
  Create* createDecoder = find<Create>("ZSTD_createDCtx");
  Free* freeDecoder = find<Free>("ZSTD_freeDCtx");
  Decompress* decompress = find<Decompress>("ZSTD_decompress_usingDict");
};

const ZstdCalls& zstd() {
  static const ZstdCalls kCalls;
  return kCalls;
}

std::shared_ptr<void> owned(void* made, ZstdCalls::Free* release) {
  if (made == nullptr) throw TryLater("there is too little memory for zstd");
  return {made, release};
}

size_t checkedSize(size_t result) {
  if (zstd().isError(result) != 0) throw TryLater(std::string("zstd failed: ") + zstd().errorName(result));
  return result;
}

// A decoder is over 100 kB, and each newsreader has a thread. So threads borrow them.
class DecoderPool {
 public:
  std::shared_ptr<void> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return owned(zstd().createDecoder(), zstd().freeDecoder);
    std::shared_ptr<void> decoder = std::move(idle_.back());
    idle_.pop_back();
    return decoder;
  }

  void giveBack(std::shared_ptr<void> decoder) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMostIdleDecoders) idle_.push_back(std::move(decoder));
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

}  // namespace

void requireZstd() { zstd(); }

BlockEncoder::BlockEncoder(std::string_view dictionary)
    : dictionary_(
          owned(zstd().createDictionary(dictionary.data(), dictionary.size(), kZstdLevel), zstd().freeDictionary)),
      context_(owned(zstd().createEncoder(), zstd().freeEncoder)) {}

void BlockEncoder::encode(std::string_view block, std::string& out) {
  const size_t start = out.size();
  out.resize(start + zstd().bound(block.size()));
  out.resize(start + checkedSize(zstd().compress(context_.get(), &out[start], out.size() - start, block.data(),
                                                 block.size(), dictionary_.get())));
}

void decodeBlock(std::string_view frame, std::string_view dictionary, std::span<char> into) {
  static auto* const pool = new DecoderPool;  // never destroyed, since threads may outlive main()
  std::shared_ptr<void> decoder = pool->take();
  const size_t size = checkedSize(zstd().decompress(decoder.get(), into.data(), into.size(), frame.data(), frame.size(),
                                                    dictionary.data(), dictionary.size()));
  pool->giveBack(std::move(decoder));
  if (size != into.size()) throw TryLater("zstd gave a block of the wrong size");
}

}  // namespace tidings
