#include "article/headers.h"

#include <algorithm>
#include <utility>

#include "article/ascii.h"
#include "article/lists.h"
#include "article/message_id.h"
#include "system/bytes.h"

namespace tidings {
namespace {

constexpr std::array<std::string_view, static_cast<size_t>(Field::other)> kNames = {
    "Message-ID",     "Newsgroups", "Path",         "From",    "Date", "Subject",    "Control",    "Supersedes",
    "Injection-Date", "Approved",   "Distribution", "Expires", "Xref", "Cancel-Key", "Cancel-Lock"};

constexpr size_t slotOf(std::string_view name) {
  return ((static_cast<size_t>(static_cast<uint8_t>(name.front())) & 31) * 16) + (name.size() & 15);
}

// First letter and length tell the names apart, so a header costs at most one comparison.
constexpr auto kFieldBySlot = [] {
  std::array<Field, 512> fields{};
  fields.fill(Field::other);
  for (size_t i = 0; i < kNames.size(); ++i) fields[slotOf(kNames[i])] = static_cast<Field>(i);
  return fields;
}();
static_assert(kFieldBySlot.size() - std::ranges::count(kFieldBySlot, Field::other) == kNames.size());

std::string_view nameOf(Field field) { return kNames[static_cast<size_t>(field)]; }

Field fieldNamed(std::string_view name) {
  const Field field = kFieldBySlot[slotOf(name)];
  if (field == Field::other) return field;
  return name == nameOf(field) || equalsIgnoringCase(name, nameOf(field)) ? field : Field::other;
}

bool atBodySeparator(std::string_view rest) { return rest.empty() || rest[0] == '\n' || rest.starts_with("\r\n"); }

// The first header of `rest`, with its continuation lines and its line end.
std::string_view firstHeader(std::string_view rest) {
  size_t end = 0;
  do {
    end = std::min(rest.find('\n', end), rest.size() - 1) + 1;
  } while (end < rest.size() && isBlank(rest[end]));
  return rest.substr(0, end);
}

// Skips bytes that are neither a colon nor white space, eight at a time: a byte loop mispredicts once a header.
size_t plainLength(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto below = [](uint64_t word, uint64_t limit) { return (word - (kOnes * limit)) & ~word & (kOnes * 0x80); };
  size_t length = 0;
  for (; length + 8 <= text.size(); length += 8) {
    const auto word = load<uint64_t>(text.data() + length);
    const uint64_t stops = below(word, ' ' + 1) | below(word ^ (kOnes * ':'), 1);
    if (stops != 0) return length + (static_cast<size_t>(std::countr_zero(stops)) / 8);
  }
  return length;
}

// Empty if the line is no header.
std::string_view nameIn(std::string_view header) {
  for (size_t i = plainLength(header); i < header.size() && !isSpace(header[i]); ++i) {
    if (header[i] == ':') return header.substr(0, i);
  }
  return {};
}

}  // namespace

Verdict Headers::parse(std::string_view article, const Limits& limits) {
  values_ = {};
  groups_.clear();
  edits_.clear();
  problem_.clear();
  if (readBlock(article, limits.headerBytes) > limits.headerBytes) {
    problem_ = "its headers pass the limit of " + std::to_string(limits.headerBytes) + " bytes (max-header-bytes)";
    return Verdict::tooBig;
  }
  splitNewsgroups((*this)[Field::newsgroups], groups_);
  if (groups_.size() > limits.groupsPerArticle) {
    std::ranges::sort(groups_);
    groups_.erase(std::ranges::unique(groups_).begin(), groups_.end());
  }
  if (groups_.size() > limits.groupsPerArticle) {
    problem_ = "it names " + std::to_string(groups_.size()) + " groups; the limit is " +
               std::to_string(limits.groupsPerArticle) + " (max-groups-per-article)";
    return Verdict::tooBig;
  }
  checkRequired();
  return problem_.empty() ? Verdict::accepted : Verdict::malformed;
}

// Returns the length read, stopping once it passes `limit`.
size_t Headers::readBlock(std::string_view article, size_t limit) {
  size_t length = 0;
  while (length <= limit && !atBodySeparator(article.substr(length))) {
    const std::string_view header = firstHeader(article.substr(length));
    readHeader(article, header);
    length += header.size();
  }
  body_ = article.substr(length);
  body_.remove_prefix(std::min<size_t>(body_.size(), body_.starts_with('\r') ? 2 : 1));
  return length;
}

std::string_view Headers::find(std::string_view article, std::string_view name) const {
  const Field field = name.empty() ? Field::other : fieldNamed(name);
  return field == Field::other ? findHeader(article, name) : (*this)[field];
}

void Headers::readHeader(std::string_view article, std::string_view header) {
  const std::string_view name = nameIn(header);
  if (name.empty()) {
    if (problem_.empty()) complain("this line among the headers is no header: " + quoted(takeUntil(header, '\n')));
    return;
  }
  const Field field = fieldNamed(name);
  if (field == Field::other) return;
  const std::string_view value = trim(header.substr(name.size() + 1));
  if (field == Field::path) edits_.push_back({static_cast<uint32_t>(value.data() - article.data()), 0});
  if (field == Field::xref) {
    edits_.push_back({static_cast<uint32_t>(header.data() - article.data()), static_cast<uint32_t>(header.size())});
  }
  if (!has(field)) {
    values_[static_cast<size_t>(field)] = value;
  } else if (field <= Field::injectionDate && value != (*this)[field]) {
    complain("it has two different " + std::string(nameOf(field)) + " headers");
  }
}

void Headers::checkRequired() {
  for (size_t i = 0; i <= static_cast<size_t>(Field::subject); ++i) {
    const auto field = static_cast<Field>(i);
    if (!has(field)) {
      complain("it has no " + std::string(nameOf(field)) + " header");
    } else if (field == Field::newsgroups ? groups_.empty() : field != Field::subject && values_[i].empty()) {
      complain("its " + std::string(nameOf(field)) + " header is empty");
    }
  }
  const std::string_view id = (*this)[Field::messageId];
  if (!isMessageId(id)) {
    complain("its Message-ID " + quoted(id) +
             " is not <left@right> in at most 250 printable ASCII bytes without blanks");
  }
}

// The first problem is the one reported.
void Headers::complain(std::string problem) {
  if (problem_.empty()) problem_ = std::move(problem);
}

std::string_view findHeader(std::string_view article, std::string_view name) {
  while (!atBodySeparator(article)) {
    const std::string_view header = firstHeader(article);
    article.remove_prefix(header.size());
    if (header.size() > name.size() && header[name.size()] == ':' &&
        equalsIgnoringCase(header.substr(0, name.size()), name)) {
      return trim(header.substr(name.size() + 1));
    }
  }
  return {};
}

std::string_view findHeaders(std::string_view article, std::span<const std::string_view> names,
                             std::span<std::string_view> values) {
  while (!atBodySeparator(article)) {
    const std::string_view header = firstHeader(article);
    article.remove_prefix(header.size());
    const std::string_view name = nameIn(header);
    for (size_t i = 0; i < names.size(); ++i) {
      if (values[i].data() == nullptr && equalsIgnoringCase(name, names[i]))
        values[i] = trim(header.substr(name.size() + 1));
    }
  }
  takeUntil(article, '\n');
  return article;
}

std::vector<std::pair<std::string_view, std::string_view>> listHeaders(std::string_view article) {
  std::vector<std::pair<std::string_view, std::string_view>> headers;
  while (!atBodySeparator(article)) {
    const std::string_view header = firstHeader(article);
    article.remove_prefix(header.size());
    const std::string_view name = nameIn(header);
    if (!name.empty()) headers.emplace_back(name, trim(header.substr(name.size() + 1)));
  }
  return headers;
}

std::pair<std::string_view, std::string_view> splitArticle(std::string_view article) {
  std::string_view rest = article;
  while (!atBodySeparator(rest)) rest.remove_prefix(firstHeader(rest).size());
  const std::string_view head = article.substr(0, article.size() - rest.size());
  takeUntil(rest, '\n');
  return {head, rest};
}

std::string_view findMessageId(std::string_view start) {
  while (!atBodySeparator(start) && !start.starts_with("#!")) {
    const std::string_view header = firstHeader(start);
    start.remove_prefix(header.size());
    const std::string_view name = nameIn(header);
    if (name.empty() || fieldNamed(name) != Field::messageId) continue;
    const std::string_view id = trim(header.substr(name.size() + 1));
    return isMessageId(id) ? id : std::string_view();
  }
  return {};
}

}  // namespace tidings
