#include "batch/expander.h"

#include "article/ascii.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

constexpr uint64_t kRatioAppliesFrom = uint64_t{64} << 20;

std::unique_ptr<Decoder> decoderFor(Compression format) {
  if (format == Compression::gzip) return gzipDecoder();
  return format == Compression::bzip2 ? bzip2Decoder() : lzwDecoder();
}

std::string nameOf(Compression format) {
  if (format == Compression::gzip) return "gzip";
  return format == Compression::bzip2 ? "bzip2" : "compress";
}

// Stricter than compressionOf, since these are looked for among arbitrary bytes.
bool startsMember(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B\x08") ||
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
  const std::string place = " at byte " + std::to_string(input_.released());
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
  const Outcome outcome = decode(*decoderFor(format));
  if (outcome == Outcome::cut) {
    const std::string& why = input_.ending().fault;
    stop("the " + nameOf(format) + " data is cut short" + (why.empty() ? "" : ": " + why), true);
  } else if (outcome == Outcome::corrupt) {
    staged_.clear();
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
  } else if (expanded_ > kRatioAppliesFrom && expanded_ / limits_.expansionRatio > upload_.released()) {
    stop("the upload expands to more than " + std::to_string(limits_.expansionRatio) +
             " times its size (max-expansion-ratio)",
         true);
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
