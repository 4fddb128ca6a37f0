// bzip2, through the system's libbz2.
#include <new>

#include "batch/codec.h"
#include "system/shared_library.h"

namespace tidings {
namespace {

struct Stream {
  const char* nextIn;
  unsigned availableIn, totalInLow, totalInHigh;
  char* nextOut;
  unsigned availableOut, totalOutLow, totalOutHigh;
  void *state, *allocate, *release, *opaque;
};

constexpr int kOk = 0;
constexpr int kStreamEnd = 4;
constexpr int kOutOfMemory = -3;

struct Library {
  int (*start)(Stream*, int verbosity, int small);
  int (*run)(Stream*);
  int (*end)(Stream*);
};

Library loadLibrary() {
  const SharedLibrary bz2("libbz2", {"libbz2.so.1", "libbz2.so.1.0", "libbz2.dylib"},
                          "the batch is compressed with bzip2");
  return {bz2.function<int(Stream*, int, int)>("BZ2_bzDecompressInit"), bz2.function<int(Stream*)>("BZ2_bzDecompress"),
          bz2.function<int(Stream*)>("BZ2_bzDecompressEnd")};
}

const Library& library() {
  static const Library kLoaded = loadLibrary();
  return kLoaded;
}

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() {
    if (library_.start(&stream_, 0, 0) != kOk) throw std::bad_alloc();
  }
  Bzip2Decoder(const Bzip2Decoder&) = delete;
  Bzip2Decoder& operator=(const Bzip2Decoder&) = delete;
  ~Bzip2Decoder() override { library_.end(&stream_); }

  Step run(std::string_view& in, std::span<char>& out) override {
    stream_.nextIn = in.data();
    stream_.availableIn = static_cast<unsigned>(in.size());
    stream_.nextOut = out.data();
    stream_.availableOut = static_cast<unsigned>(out.size());
    const int status = library_.run(&stream_);
    in.remove_prefix(in.size() - stream_.availableIn);
    out = out.last(stream_.availableOut);
    if (status == kOutOfMemory) throw std::bad_alloc();
    if (status == kStreamEnd) return Step::end;
    return status == kOk ? Step::more : Step::corrupt;
  }

 private:
  Library library_ = library();
  Stream stream_{};
};

}  // namespace

std::unique_ptr<Decoder> bzip2Decoder() { return std::make_unique<Bzip2Decoder>(); }

}  // namespace tidings
