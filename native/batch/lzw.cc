// The .Z format of compress(1): two magic bytes, a flag byte, and LZW codes, low bit first.
// Codes travel in groups of eight. When their width changes, the rest of the group is padding.
#include <algorithm>
#include <array>
#include <vector>

#include "batch/codec.h"
#include "system/bytes.h"

namespace tidings {
namespace {

constexpr unsigned kFirstWidth = 9;
constexpr unsigned kMaxWidth = 16;
constexpr unsigned kTableSize = 1U << kMaxWidth;
constexpr unsigned kClear = 256;
constexpr unsigned kBlockMode = 0x80;  // the flag that gives kClear its meaning
constexpr unsigned kNoCode = ~0U;

class LzwDecoder final : public Decoder {
 public:
  Step run(std::string_view& in, std::span<char>& out) override {
    const bool inputEnded = in.empty();
    for (; headerBytes_ < 3; ++headerBytes_, in.remove_prefix(1)) {
      if (in.empty()) return Step::more;
      if (headerBytes_ == 2 && !readFlags(static_cast<uint8_t>(in[0]))) return Step::corrupt;
    }
    for (;;) {
      const size_t count = std::min(pending_.size(), out.size());
      put(out.data(), pending_.substr(0, count));
      out = out.subspan(count);
      pending_.remove_prefix(count);
      if (!pending_.empty()) return Step::more;
      if (dialect_ == Dialect::inDoubt && !settleDialect(in, inputEnded)) return Step::more;
      unsigned code = nextCode(sampled_);
      if (code == kNoCode) code = nextCode(in);
      if (code == kNoCode) return Step::more;
      if (!expand(code)) return Step::corrupt;
    }
  }

  // A whole unused byte can only be the start of a code that was cut off.
  [[nodiscard]] bool mayEndHere() const override { return headerBytes_ == 3 && bitCount_ < 8; }

 private:
  enum class Dialect : uint8_t { unknown, inDoubt, widens, staysAtNine };

  bool readFlags(unsigned flags) {
    maxWidth_ = flags & 0x1F;
    blockMode_ = (flags & kBlockMode) != 0;
    free_ = blockMode_ ? kClear + 1 : kClear;
    return maxWidth_ >= kFirstWidth && maxWidth_ <= kMaxWidth;
  }

  void startGroup(unsigned width) {
    padding_ = ((8 - inGroup_) % 8) * width_ / 8;  // the odd bits of it are in bits_
    bits_ = bitCount_ = inGroup_ = 0;
    width_ = width;
  }

  unsigned nextCode(std::string_view& in) {
    const size_t skipped = std::min(padding_, in.size());
    in.remove_prefix(skipped);
    padding_ -= skipped;
    for (; bitCount_ < width_; bitCount_ += 8, in.remove_prefix(1)) {
      if (in.empty()) return kNoCode;
      bits_ |= unsigned{static_cast<uint8_t>(in[0])} << bitCount_;
    }
    const unsigned code = bits_ & ((1U << width_) - 1);
    bits_ >>= width_;
    bitCount_ -= width_;
    inGroup_ = (inGroup_ + 1) % 8;
    return code;
  }

  bool expand(unsigned code) {
    if (blockMode_ && code == kClear) {
      startGroup(kFirstWidth);
      free_ = kClear + 1;
      previous_ = kNoCode;
      return true;
    }
    const bool growing = previous_ != kNoCode && free_ < (1U << maxWidth_);
    if (code >= free_ + (growing ? 1 : 0)) return false;
    size_t start = text_.size();
    unsigned link = code;
    if (code == free_) {  // the entry about to be made: the previous text and its own first byte
      text_[--start] = first_;
      link = previous_;
    }
    for (; link > 255; link = prefix_[link]) text_[--start] = suffix_[link];
    first_ = text_[--start] = static_cast<char>(link);
    pending_ = {text_.data() + start, text_.size() - start};
    if (growing) addEntry();
    previous_ = code;
    return true;
  }

  void addEntry() {
    prefix_[free_] = static_cast<uint16_t>(previous_);
    suffix_[free_] = first_;
    if (++free_ != (1U << width_)) return;
    if (width_ < maxWidth_ || dialect_ == Dialect::widens) {
      startGroup(width_ + 1);
    } else if (maxWidth_ == kFirstWidth && dialect_ == Dialect::unknown) {
      dialect_ = Dialect::inDoubt;
    }
  }

  // With a limit of nine bits, the original compress goes on to ten once its table is full, and some later
  // ones do not. The first kind shows by a tenth bit that is never set. Returns false until it can tell.
  bool settleDialect(std::string_view& in, bool inputEnded) {
    constexpr size_t kSampleBytes = 80;
    const size_t count = std::min(in.size(), kSampleBytes - sample_.size());
    sample_ += in.substr(0, count);
    in.remove_prefix(count);
    if (sample_.size() < kSampleBytes && !inputEnded) return false;
    sampled_ = sample_;
    dialect_ = Dialect::widens;
    for (size_t bit = 9; bit < 8 * sample_.size(); bit += 10) {
      if (((sample_[bit / 8] >> (bit % 8)) & 1) != 0) dialect_ = Dialect::staysAtNine;
    }
    if (dialect_ == Dialect::widens) startGroup(kFirstWidth + 1);
    return true;
  }

  std::array<uint16_t, kTableSize> prefix_{};
  std::array<char, kTableSize> suffix_{};
  std::array<char, kTableSize> text_{};
  std::string_view pending_;
  std::string sample_;
  std::string_view sampled_;  // what is left of it to decode
  Dialect dialect_ = Dialect::unknown;
  size_t padding_ = 0;
  unsigned headerBytes_ = 0;
  unsigned maxWidth_ = 0;
  unsigned width_ = kFirstWidth;
  unsigned bits_ = 0;
  unsigned bitCount_ = 0;
  unsigned inGroup_ = 0;
  unsigned free_ = 0;
  unsigned previous_ = kNoCode;
  char first_ = 0;
  bool blockMode_ = false;
};

class LzwEncoder final : public Encoder {
 public:
  void add(std::string_view in, std::string& out) override {
    start(out);
    for (const char c : in) {
      const unsigned byte = static_cast<uint8_t>(c);
      if (current_ == kNoCode) {
        current_ = byte;
        continue;
      }
      const unsigned key = (current_ << 8) | byte;
      Slot& slot = slotFor(key);
      if (slot.key == key) {
        current_ = slot.code;
        continue;
      }
      emit(current_, out);
      current_ = byte;
      learn(slot, key, out);
    }
  }

  void finish(std::string& out) override {
    start(out);
    if (current_ != kNoCode) emit(current_, out);
    if (bitCount_ > 0) out += static_cast<char>(bits_);
  }

 private:
  struct Slot {
    unsigned key = kNoCode;
    unsigned code = 0;
  };
  static constexpr unsigned kSlotBits = kMaxWidth + 1;

  void start(std::string& out) {
    if (!started_) out += {'\x1F', '\x9D', static_cast<char>(kBlockMode | kMaxWidth)};
    started_ = true;
  }

  Slot& slotFor(unsigned key) {
    size_t at = (key * 0x9E3779B1U) >> (32 - kSlotBits);
    while (slots_[at].key != key && slots_[at].key != kNoCode) at = (at + 1) % slots_.size();
    return slots_[at];
  }

  // A full table is cleared, since the next articles are seldom like the last.
  void learn(Slot& slot, unsigned key, std::string& out) {
    if (free_ == kTableSize) {
      emit(kClear, out);
      startGroup(kFirstWidth, out);
      std::ranges::fill(slots_, Slot{});
      free_ = kClear + 1;
      return;
    }
    if (free_ == (1U << width_)) startGroup(width_ + 1, out);
    slot = {key, free_++};
  }

  void startGroup(unsigned width, std::string& out) {
    while (inGroup_ != 0) emit(0, out);
    width_ = width;
  }

  void emit(unsigned code, std::string& out) {
    bits_ |= code << bitCount_;
    for (bitCount_ += width_; bitCount_ >= 8; bitCount_ -= 8, bits_ >>= 8) out += static_cast<char>(bits_);
    inGroup_ = (inGroup_ + 1) % 8;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kSlotBits);
  unsigned current_ = kNoCode;
  unsigned free_ = kClear + 1;
  unsigned width_ = kFirstWidth;
  unsigned bits_ = 0;
  unsigned bitCount_ = 0;
  unsigned inGroup_ = 0;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Decoder> lzwDecoder() { return std::make_unique<LzwDecoder>(); }
std::unique_ptr<Encoder> lzwEncoder() { return std::make_unique<LzwEncoder>(); }

}  // namespace tidings
