// Finds the headers that a relay needs, in one pass and without copying.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "article/limits.h"
#include "article/verdict.h"

namespace tidings {

// The order matters: up to `subject` a header is required, and up to `injectionDate` it may not
// appear twice with different values.
enum class Field : uint8_t {
  messageId,
  newsgroups,
  path,
  from,
  date,
  subject,
  control,
  supersedes,
  injectionDate,
  approved,
  distribution,
  expires,
  xref,
  cancelKey,
  cancelLock,
  other,
};

// A place where filing changes the article: `dropped` bytes of Xref, or with none, the start of a Path value.
struct Edit {
  uint32_t offset;
  uint32_t dropped;
};

// Views into an article. Parsing again reuses the memory of the lists.
class Headers {
 public:
  // Returns `accepted` if the article is well formed; otherwise `tooBig` or `malformed`, with a problem().
  Verdict parse(std::string_view article, const Limits& limits);

  [[nodiscard]] bool has(Field field) const { return (*this)[field].data() != nullptr; }
  // The first value, trimmed but still folded; empty if absent.
  std::string_view operator[](Field field) const { return values_[static_cast<size_t>(field)]; }
  // The same for any header of the article that was parsed.
  [[nodiscard]] std::string_view find(std::string_view article, std::string_view name) const;
  [[nodiscard]] std::string_view body() const { return body_; }
  // As written, so repeats are possible.
  [[nodiscard]] const std::vector<std::string_view>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<Edit>& edits() const { return edits_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  size_t readBlock(std::string_view article, size_t limit);
  void readHeader(std::string_view article, std::string_view header);
  void checkRequired();
  void complain(std::string problem);

  std::array<std::string_view, static_cast<size_t>(Field::other)> values_;
  std::string_view body_;
  std::vector<std::string_view> groups_;
  std::vector<Edit> edits_;
  std::string problem_;
};

// The trimmed, still folded value of the first header of that name; its data() is null if there is none.
std::string_view findHeader(std::string_view article, std::string_view name);

// The same for several names in one pass, into `values`, which start out empty. Returns the body.
std::string_view findHeaders(std::string_view article, std::span<const std::string_view> names,
                             std::span<std::string_view> values);

// The name and the trimmed, still folded value of every header, in order.
std::vector<std::pair<std::string_view, std::string_view>> listHeaders(std::string_view article);

// The headers with their line ends, and the body. The empty line between is in neither.
std::pair<std::string_view, std::string_view> splitArticle(std::string_view article);

// The Message-ID in the first bytes of an article that may be broken; empty if none is readable.
std::string_view findMessageId(std::string_view start);

}  // namespace tidings
