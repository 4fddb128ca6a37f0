// What a run of header lines says about itself: whether it opens an article, and how long the body is.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidings {

struct HeaderBlock {
  enum Name : uint8_t {
    from = 1,
    date = 2,
    subject = 4,
    id = 8,
    newsgroups = 16,
    path = 32,
    xref = 64,
    google = 128,
  };

  // Takes note of one header line.
  void add(std::string_view line);

  [[nodiscard]] bool exists() const { return body > start; }
  [[nodiscard]] bool has(unsigned anyOf) const { return (names & anyOf) != 0; }
  // How many it has of the six headers that an article needs.
  [[nodiscard]] int required() const;
  // A letter or an article.
  [[nodiscard]] bool isMessage() const { return required() >= 2 && has(from | id); }
  [[nodiscard]] bool isNews() const { return required() >= 3 && has(newsgroups | path | xref | google); }
  // Full enough to be the next message after `current`, even with no separator to say so.
  [[nodiscard]] bool couldFollow(const HeaderBlock& current) const {
    if (required() >= 3 && (names ^ current.names) % xref == 0) return true;  // the file's others are as bare
    return required() >= 4 && has(id | path) && (isNews() || !current.isNews());
  }
  [[nodiscard]] bool givesLength() const { return lines || bytes; }

  uint64_t start = 0;
  uint64_t body = 0;    // past the empty line, if there is one
  bool closed = false;  // by an empty line
  bool reachesEnd = false;
  unsigned names = 0;
  std::optional<uint64_t> lines;  // as Lines gives it
  std::optional<uint64_t> bytes;  // as Content-Length does
  size_t keeper = 0;              // a hash of the site in Xref, or 1 for Google's archive; else 0
  size_t lastHop = 0;             // a hash of the first site in Path, which is where it was saved; else 0
};

// Whether it is one of the headers that a saved article usually starts with.
bool isUsualFirstHeader(std::string_view line);

// Whether it is a Newsgroups, Message-ID or Path header. Every block that could follow an article has one.
bool isTellingHeader(std::string_view line);

}  // namespace tidings
