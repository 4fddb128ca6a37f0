// Patterns with * and ?, matched in one pass over the text: every place in the pattern is tried at once, a bit each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tidings {

// Control rules are taken from INN's control.ctl as well as from C News, so their patterns have a dialect of their own.
// XPAT's has sets in brackets, as in RFC 2980 section 3.3.
enum class Dialect : uint8_t { standard, controlRule, search };

class Glob {
 public:
  // `?` is one UTF-8 character. A backslash makes the next byte plain, except in a control rule. Only a standard
  // pattern must be short. A set may list only ASCII.
  Glob(std::string_view pattern, bool anyCase, Dialect dialect = Dialect::standard);

  // The whole of `text` must fit.
  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  template <size_t kWords>
  [[nodiscard]] bool matchesIn(std::string_view text) const;
  void allow(size_t place, uint8_t byte);
  void allowSet(std::string_view members, bool negated);

  size_t words_;
  size_t places_ = 0;
  std::vector<uint64_t> advance_;  // by byte: the places that it leads to from the one before
  std::vector<uint64_t> stars_;    // the places that any byte may stay at
  std::vector<uint64_t> singles_;  // and those that the rest of a UTF-8 character may
};

// RFC 3977 section 4: patterns with commas between, of which the last that fits decides; ! makes it say no.
class Wildmat {
 public:
  explicit Wildmat(std::string_view list);

  [[nodiscard]] bool matches(std::string_view name) const;

 private:
  std::vector<std::pair<bool, Glob>> patterns_;
};

}  // namespace tidings
