// Articles and batches to test with, and a source that reads a string.
#pragma once

#include <ctime>
#include <functional>
#include <string>
#include <vector>

#include "batch/codec.h"
#include "batch/source.h"

namespace tidings {

inline std::string idOf(uint64_t number) { return "<" + std::to_string(number) + "@test.example>"; }

// `extra` is whole header lines.
inline std::string article(uint64_t number, const std::string& groups = "misc.test", const std::string& extra = "",
                           const std::string& body = "A body.\n") {
  return "Path: hop.example!poster\nFrom: a@test.example\nNewsgroups: " + groups +
         "\nSubject: test\nMessage-ID: " + idOf(number) + "\nDate: 1 Jan 2020 00:00:00 GMT\n" + extra + "\n" + body;
}

// As a header has it. `day` is counted from the Date of every sample article.
inline std::string dateOn(double day) {
  const auto time = static_cast<time_t>(1'577'836'800 + (day * 86400));
  std::tm parts{};
  std::string text(40, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%d %b %Y %H:%M:%S GMT", gmtime_r(&time, &parts)));
  return text;
}

inline std::string framed(const std::string& text) { return "#! rnews " + std::to_string(text.size()) + "\n" + text; }

inline std::string batchOf(const std::vector<std::string>& articles) {
  std::string batch;
  for (const std::string& text : articles) batch += framed(text);
  return batch;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::string datedOn(double day, const std::string& text) {
  return replaced(text, "Date: 1 Jan 2020 00:00:00 GMT", "Date: " + dateOn(day));
}

inline std::string encoded(const std::unique_ptr<Encoder>& encoder, const std::string& text) {
  std::string out;
  encoder->add(text, out);
  encoder->finish(out);
  return out;
}

inline std::string gzipped(const std::string& text) { return encoded(gzipEncoder(), text); }
inline std::string compressed(const std::string& text) { return encoded(lzwEncoder(), text); }

class StringSource final : public Source {
 public:
  explicit StringSource(std::string_view bytes) : rest_(bytes) {}

  size_t read(std::span<char> into) override {
    const size_t count = rest_.copy(into.data(), std::min(into.size(), nextChunk()));
    rest_.remove_prefix(count);
    return count;
  }
  [[nodiscard]] Ending ending() const override { return howItEnds; }

  std::function<size_t()> nextChunk = [] { return SIZE_MAX; };
  Ending howItEnds;

 private:
  std::string_view rest_;
};

}  // namespace tidings
