#include "query/overview.h"

#include <array>

#include "article/ascii.h"
#include "article/headers.h"

namespace tidings {
namespace {

constexpr std::array<std::string_view, 8> kOverviewFields = {"Subject",    "From",   "Date",   "Message-ID",
                                                             "References", ":bytes", ":lines", "Xref"};
constexpr size_t kBytesPlace = 5;
constexpr size_t kXrefPlace = 7;
constexpr std::string_view kXrefLabel = "Xref: ";

// Counting in a byte lets the compiler use every lane of a vector, which makes this many times as fast as std::count.
size_t countLineEnds(std::string_view text) {
  constexpr size_t kStride = 240;
  size_t total = 0;
  for (; !text.empty(); text.remove_prefix(std::min(kStride, text.size()))) {
    uint8_t count = 0;
    for (const char c : text.substr(0, kStride)) count = static_cast<uint8_t>(count + (c == '\n' ? 1 : 0));
    total += count;
  }
  return total;
}

}  // namespace

void appendUnfolded(std::string& to, std::string_view value) {
  uint8_t lowest = UINT8_MAX;
  for (const char c : value) lowest = std::min(lowest, static_cast<uint8_t>(c));
  if (lowest > '\r') {
    to += value;
    return;
  }
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    if (c == '\n' || value.substr(i).starts_with("\r\n")) continue;
    to.push_back(c == '\t' || c == '\r' || c == '\0' ? ' ' : c);
  }
}

void appendOverview(std::string& to, std::string_view article) {
  std::array<std::string_view, kOverviewFields.size()> values;
  const std::string_view body = findHeaders(article, kOverviewFields, values);
  for (const std::string_view value : std::span(values).first(kBytesPlace)) {
    appendUnfolded(to, value);
    to += '\t';
  }
  const size_t bodyEnds = countLineEnds(body);
  const size_t ends = countLineEnds(article.substr(0, article.size() - body.size())) + bodyEnds;
  const bool unended = !article.ends_with('\n');
  to.append(std::to_string(article.size() + ends + (unended ? 2 : 0))) += '\t';
  to.append(std::to_string(bodyEnds + (unended && !body.empty() ? 1 : 0))) += '\t';
  appendUnfolded(to += kXrefLabel, values[kXrefPlace]);
}

std::optional<size_t> overviewPlaceOf(std::string_view name) {
  for (size_t place = 0; place < kOverviewFields.size(); ++place) {
    if (equalsIgnoringCase(name, kOverviewFields[place])) return place;
  }
  return std::nullopt;
}

std::string_view overviewField(std::string_view overview, size_t place) {
  for (size_t i = 0; i < place; ++i) takeUntil(overview, '\t');
  return takeUntil(overview, '\t').substr(place == kXrefPlace ? kXrefLabel.size() : 0);
}

}  // namespace tidings
