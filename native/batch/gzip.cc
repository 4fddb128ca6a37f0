// gzip, through the zlib that Node.js carries.
#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "batch/codec.h"

namespace tidings {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

void aim(z_stream& stream, std::string_view in, std::span<char> out) {
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = static_cast<uInt>(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
}

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  GzipDecoder(const GzipDecoder&) = delete;
  GzipDecoder& operator=(const GzipDecoder&) = delete;
  ~GzipDecoder() override { inflateEnd(&stream_); }

  Step run(std::string_view& in, std::span<char>& out) override {
    aim(stream_, in, out);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) return Step::end;
    return status == Z_OK || status == Z_BUF_ERROR ? Step::more : Step::corrupt;
  }

 private:
  z_stream stream_{};
};

class GzipEncoder final : public Encoder {
 public:
  GzipEncoder() {
    const int status = deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
    if (status != Z_OK) throw std::bad_alloc();
  }
  GzipEncoder(const GzipEncoder&) = delete;
  GzipEncoder& operator=(const GzipEncoder&) = delete;
  ~GzipEncoder() override { deflateEnd(&stream_); }

  void add(std::string_view in, std::string& out) override { run(in, out, Z_NO_FLUSH); }
  void finish(std::string& out) override { run({}, out, Z_FINISH); }

 private:
  void run(std::string_view in, std::string& out, int flush) {
    constexpr size_t kStep = size_t{64} << 10;
    do {
      out.resize(out.size() + kStep);
      aim(stream_, in, std::span(out).last(kStep));
      deflate(&stream_, flush);
      in.remove_prefix(in.size() - stream_.avail_in);
      out.resize(out.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  z_stream stream_{};
};

}  // namespace

std::unique_ptr<Decoder> gzipDecoder() { return std::make_unique<GzipDecoder>(); }
std::unique_ptr<Encoder> gzipEncoder() { return std::make_unique<GzipEncoder>(); }

}  // namespace tidings
