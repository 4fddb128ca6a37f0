#include "wire/deflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace tidings {
namespace {

constexpr int kRawWindow = -MAX_WBITS;
constexpr int kMemoryLevel = 8;
constexpr int kBetweenBlocks = 128;  // the data_type of an inflater there, with no bits left over
constexpr size_t kDeflatedReadBytes = size_t{16} << 10;
constexpr size_t kDeflatedAtOnce = size_t{64} << 10;
constexpr size_t kFlushBytes = 16;  // deflateBound() leaves out the empty block that ends a flush

template <int (*End)(z_stream*)>
void freeStream(z_stream* stream) {
  const std::unique_ptr<z_stream> owned(stream);
  End(stream);
}

void requireMemory(int status) {
  if (status != Z_OK) throw Hangup("there is no memory for compression");
}

}  // namespace

DeflateTransport::DeflateTransport(std::unique_ptr<Transport> beneath, ExpansionLimit limit, bool apart)
    : limit_(limit),
      apart_(apart),
      inflater_(nullptr, freeStream<inflateEnd>),
      deflater_(nullptr, freeStream<deflateEnd>),
      beneath_(std::move(beneath)) {}

z_stream& DeflateTransport::inflater() {
  if (inflater_) return *inflater_;
  Stream made(new z_stream{}, freeStream<inflateEnd>);
  requireMemory(inflateInit2(made.get(), kRawWindow));
  requireMemory(inflateSetDictionary(made.get(), reinterpret_cast<const Bytef*>(window_.data()),
                                     static_cast<uInt>(window_.size())));
  inflater_ = std::move(made);
  return *inflater_;
}

z_stream& DeflateTransport::deflater() {
  if (deflater_) return *deflater_;
  Stream made(new z_stream{}, freeStream<deflateEnd>);
  requireMemory(deflateInit2(made.get(), Z_BEST_SPEED, Z_DEFLATED, kRawWindow, kMemoryLevel, Z_DEFAULT_STRATEGY));
  deflater_ = std::move(made);
  return *deflater_;
}

size_t DeflateTransport::read(std::span<char> into) {
  if (ended_) std::rethrow_exception(ended_);
  const size_t count = holdsInput_ ? 0 : beneath_->read(received_.atLeast(kDeflatedReadBytes));
  if (count == 0 && !holdsInput_) return 0;
  z_stream& stream = inflater();
  if (count > 0) {
    stream.next_in = reinterpret_cast<const Bytef*>(received_.data());
    stream.avail_in = static_cast<uInt>(count);
  }
  const size_t room = std::min(into.size(), kDeflatedAtOnce);
  stream.next_out = reinterpret_cast<Bytef*>(into.data());
  stream.avail_out = static_cast<uInt>(room);
  const int status = inflate(&stream, Z_SYNC_FLUSH);
  bytesIn_ += count;
  bytesOut_ += room - stream.avail_out;
  if (bytesOut_ > limit_.freeBytes && bytesOut_ / limit_.ratio > bytesIn_) {
    ended_ = std::make_exception_ptr(Hangup("the compressed data expands more than " + std::to_string(limit_.ratio) +
                                            " times (max-expansion-ratio)"));
  } else if (status == Z_STREAM_END) {
    ended_ = std::make_exception_ptr(Hangup("the other side closed the connection", Hangup::Cause::closed));
  } else if (status != Z_OK && status != Z_BUF_ERROR) {
    ended_ = std::make_exception_ptr(Hangup("the compressed data is damaged"));
  }
  holdsInput_ = ended_ || stream.avail_in > 0 || stream.avail_out == 0;
  return room - stream.avail_out;
}

size_t DeflateTransport::write(std::string_view bytes) {
  if (!deflated_.empty()) return 0;
  z_stream& stream = deflater();
  const size_t count = std::min(bytes.size(), kDeflatedAtOnce);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(count);
  do {
    const size_t room = deflateBound(&stream, stream.avail_in) + kFlushBytes;
    deflated_.resize(deflated_.size() + room);
    stream.next_out = reinterpret_cast<Bytef*>(&deflated_[deflated_.size() - room]);
    stream.avail_out = static_cast<uInt>(room);
    deflate(&stream, apart_ ? Z_FULL_FLUSH : Z_SYNC_FLUSH);
    deflated_.resize(deflated_.size() - stream.avail_out);
  } while (stream.avail_out == 0);
  flush();
  return count;
}

bool DeflateTransport::flush() {
  bool moved = beneath_->flush();
  for (size_t count = 0; !deflated_.empty() && (count = beneath_->write(deflated_)) > 0; moved = true)
    deflated_.erase(0, count);
  return moved;
}

void DeflateTransport::shrink() {
  deflater_.reset();
  deflated_.shrink_to_fit();
  beneath_->shrink();
  if (holdsInput_) return;
  received_ = Buffer();
  if (!inflater_ || inflater_->data_type != kBetweenBlocks) return;
  uInt size = 0;
  inflateGetDictionary(inflater_.get(), nullptr, &size);
  window_.resize(size);
  inflateGetDictionary(inflater_.get(), reinterpret_cast<Bytef*>(window_.data()), &size);
  inflater_.reset();
}

}  // namespace tidings
