#include "batch/expander.h"

#include <array>

#include "article/ascii.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

std::unique_ptr<Decoder> decoderFor(Compression format, const Limits& limits) {
  if (format == Compression::gzip) return gzipDecoder();
  if (format == Compression::xz) return xzDecoder(limits.decoderBytes);
  if (format == Compression::zstd) return zstdDecoder(limits.decoderBytes);
  return format == Compression::bzip2 ? bzip2Decoder() : lzwDecoder();
}

std::string nameOf(Compression format) {
  constexpr std::array kNames = {"plain", "gzip", "compress", "bzip2", "xz", "zstd"};
  return kNames.at(static_cast<size_t>(format));
}

// Stricter than compressionOf, since these are looked for among arbitrary bytes.
bool startsMember(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B\x08") || bytes.starts_with("\x28\xB5\x2F\xFD") ||
         compressionOf(bytes) == Compression::xz ||
         (compressionOf(bytes) == Compression::bzip2 && bytes.substr(4).starts_with("1AY&SY"));
}

}  // namespace

size_t Expander::read(std::span<char> into) {
  const During decompressing(watch_, Stage::decompress);
  while (staged_.empty() && !stopped_) stageNext();
  return staged_.read(into);
}

void Expander::stageNext() {
  staged_.clear();
  skipPadding();
  input_.release(input_.released() + wrapperLineLength(input_.at(input_.released(), kSniffBytes)));
  const uint64_t memberStart = input_.released();
  const std::string place = " at byte " + std::to_string(memberStart);
  const std::string_view start = input_.at(input_.released(), kSniffBytes);
  const Compression format = compressionOf(start);
  if (start.empty()) {
    stop(input_.ending().fault, input_.ending().cut);
    return;
  }
  if (format == Compression::none) {
    stop("the compressed data is followed" + place + " by bytes of another kind, which were not read", false);
    resumable_ = true;
    return;
  }
  const Outcome outcome = decode(*decoderFor(format, limits_));
  if (outcome == Outcome::cut) {
    const std::string& why = input_.ending().fault;
    stop("the " + nameOf(format) + " data is cut short" + (why.empty() ? "" : ": " + why), true);
  } else if (outcome == Outcome::corrupt) {
    staged_.clear();
    // A decoder may refuse a member without reading any of it.
    if (input_.released() == memberStart) input_.release(memberStart + 1);
    stop("the " + nameOf(format) + " member" + place + " is corrupt or fails its checksum, so nothing in it was taken",
         true);
    resumable_ = true;
  } else if (outcome == Outcome::overLimit) {
    staged_.clear();
  }
}

Expander::Outcome Expander::decode(Decoder& decoder) {
  for (;;) {
    const std::string_view offered = input_.at(input_.released(), 1);
    std::string_view in = offered;
    const std::span<char> room = staged_.room();
    std::span<char> out = room;
    const Decoder::Step step = decoder.run(in, out);
    input_.release(input_.released() + offered.size() - in.size());
    const size_t made = room.size() - out.size();
    expanded_ += made;
    if (file_ != nullptr) file_->add(made);
    if (step == Decoder::Step::windowTooLarge)
      stop("expanding it needs more than " + std::to_string(limits_.decoderBytes) +
               " bytes of memory (max-decoder-bytes)",
           true);
    if (!withinLimits()) return Outcome::overLimit;
    staged_.added(made);
    if (step != Decoder::Step::more) return step == Decoder::Step::end ? Outcome::whole : Outcome::corrupt;
    if (offered.empty() && made == 0) return decoder.mayEndHere() ? Outcome::whole : Outcome::cut;
  }
}

bool Expander::withinLimits() {
  if (expanded_ > limits_.uploadBytes) {
    stop("the upload expands past the limit of " + std::to_string(limits_.uploadBytes) + " bytes (max-upload-bytes)",
         true);
  } else if (file_ != nullptr && file_->pastLimit()) {
    stop(file_->why(), true);
  } else if (file_ == nullptr && passesRatio(expanded_, upload_.released(), limits_)) {
    stop(whyPastRatio("the upload", limits_), true);
  }
  return !stopped_;
}

// Tapes, mail and editors add zeros and line ends after a compressed file.
void Expander::skipPadding() {
  for (;;) {
    const std::string_view next = input_.at(input_.released(), 1);
    if (next.empty() || (!isSpace(next[0]) && next[0] != '\0' && next[0] != '\x1A')) return;
    input_.release(input_.released() + 1);
  }
}

bool Expander::findMember() {
  for (;; input_.release(input_.released() + 1)) {
    const std::string_view next = input_.at(input_.released(), 10);
    if (next.empty()) return false;
    if (startsMember(next)) return true;
  }
}

bool Expander::resume() {
  const During decompressing(watch_, Stage::decompress);
  if (!resumable_ || !findMember()) return false;
  stopped_ = resumable_ = false;
  ending_ = {};
  return true;
}

void Expander::stop(std::string fault, bool cut) {
  ending_ = {std::move(fault), cut};
  stopped_ = true;
}

}  // namespace tidings
