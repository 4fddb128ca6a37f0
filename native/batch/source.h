// A stream of input bytes, read by a thread that may block.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tidings {

// How a stretch of input ended.
struct Ending {
  std::string fault;  // empty if nothing was wrong
  bool cut = false;   // more bytes should have followed
};

class Source {
 public:
  virtual ~Source() = default;
  // Waits for at least one byte. Returns 0 at the end of a stretch.
  virtual size_t read(std::span<char> into) = 0;
  // Meaningful once read() has returned 0.
  [[nodiscard]] virtual Ending ending() const = 0;
  // Moves on to the stretch after a gap, if there is one.
  virtual bool resume() { return false; }
};

class TextSource final : public Source {
 public:
  explicit TextSource(std::string_view text) : rest_(text) {}

  size_t read(std::span<char> into) override {
    const size_t count = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(count);
    return count;
  }
  [[nodiscard]] Ending ending() const override { return {}; }

 private:
  std::string_view rest_;
};

}  // namespace tidings
