#include "nntp/listing.h"

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/text.h"
#include "store/cursor.h"
#include "wire/framing.h"

namespace tidings {
namespace {

constexpr uint32_t kLinesAtOnce = 2000;

// Unfolded, with a space for each byte that a line of a list cannot hold.
void appendValue(std::string& line, std::string_view value) {
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    if (c == '\n' || value.substr(i).starts_with("\r\n")) continue;
    line.push_back(c == '\t' || c == '\r' || c == '\0' ? ' ' : c);
  }
}

size_t linesIn(std::string_view text) {
  return static_cast<size_t>(std::ranges::count(text, '\n')) + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

void appendField(std::string& line, std::string_view article, std::string_view field) {
  if (equalsIgnoringCase(field, ":bytes")) {
    line += std::to_string(article.size() + linesIn(article) + (article.ends_with('\n') ? 0 : 1));
  } else if (equalsIgnoringCase(field, ":lines")) {
    line += std::to_string(linesIn(splitArticle(article).second));
  } else {
    appendValue(line, findHeader(article, field));
  }
}

std::string lineWith(uint64_t number, std::string_view article, std::string_view field, const Wildmat* filter) {
  std::string line = std::to_string(number);
  if (field == ":overview") {
    for (const char* name : {"Subject", "From", "Date", "Message-ID", "References", ":bytes", ":lines"})
      appendField(line += '\t', article, name);
    appendField(line += "\tXref: ", article, "Xref");
  } else {
    const size_t start = line.size() + 1;
    appendField(line += ' ', article, field);
    if (filter != nullptr && !filter->matches(std::string_view(line).substr(start))) return {};
  }
  return line + "\r\n";
}

std::string activeLine(std::string_view name, const Group& group, GroupForm form) {
  std::string line = std::string(name) + " ";
  if (form == GroupForm::times) return line + std::to_string(group.created) + " unknown";
  const uint64_t low = std::min(group.low(), kHighestOnWire);
  const uint64_t high = group.low() > kHighestOnWire ? low - 1 : std::min(group.high, kHighestOnWire);
  line += std::to_string(high) + " " + std::to_string(low) + " ";
  if (form == GroupForm::counts) line += std::to_string(std::min(group.articles.count(), high + 1 - low)) + " ";
  return line + group.flag;
}

}  // namespace

ListPage listActive(Store& store, std::string_view wildmat, GroupForm form, int64_t since, uint64_t from) {
  const Wildmat wanted(wildmat);
  return store.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    ListPage page{{}, from + kLinesAtOnce < groups.size() ? from + kLinesAtOnce : 0};
    for (auto id = static_cast<uint32_t>(from); id < (page.next == 0 ? groups.size() : page.next); ++id) {
      if (groups[id].active() && groups[id].created >= since && wanted.matches(groups.name(id)))
        appendStuffed(page.lines, activeLine(groups.name(id), groups[id], form));
    }
    return page;
  });
}

std::string listDescriptions(std::string_view newsgroups, std::string_view wildmat) {
  const Wildmat wanted(wildmat);
  std::string out;
  Lines lines(newsgroups);
  for (std::string_view line; lines.next(line);) {
    std::string_view rest = line;
    if (!isCommentOrBlank(line) && wanted.matches(takeWord(rest)) && !rest.empty()) appendStuffed(out, line);
  }
  return out;
}

std::string lineOf(uint64_t number, std::string_view article, const Column& column) {
  const Wildmat filter(column.wildmat);
  return lineWith(number, article, column.field, column.wildmat.empty() ? nullptr : &filter);
}

ListPage listRange(Store& store, std::string_view group, uint64_t from, uint64_t to, const Column& column) {
  ListPage page;
  const auto id = store.readAhead([group](const ReadView& view) { return view.groups().findActive(group); });
  if (!id) return page;
  std::vector<uint64_t> sequences;
  Cursor cursor = Cursor::ofGroup(store, *id, from, std::min(to, kHighestOnWire) + 1);
  cursor.forEach([&](const ReadView& /*view*/, const Found& found) {
    if (sequences.size() == kLinesAtOnce) return false;
    sequences.push_back(found.sequence());
    if (column.field.empty()) page.lines += std::to_string(cursor.position()) + "\r\n";
    return true;
  });
  page.next = cursor.done() ? 0 : cursor.position();
  if (column.field.empty()) return page;

  const Wildmat wildmat(column.wildmat);
  const Wildmat* filter = column.wildmat.empty() ? nullptr : &wildmat;
  ArticleReader(store).forEach(sequences, [&](const ArticleRecord& record) {
    page.lines += lineWith(numberIn(record.links, *id), record.article, column.field, filter);
  });
  return page;
}

ListPage listNew(Store& store, std::string_view wildmat, int64_t since, uint64_t from) {
  const Wildmat wanted(wildmat);
  std::vector<uint64_t> sequences;
  Cursor cursor = Cursor::ofHistory(store, from);
  cursor.forEach([&](const ReadView& view, const Found& found) {
    if (sequences.size() == kLinesAtOnce) return false;
    const auto fits = [&](uint32_t group) { return wanted.matches(view.groups().name(group)); };
    if (found->arrival >= since && found.inAny(fits)) sequences.push_back(found.sequence());
    return true;
  });
  ListPage page{{}, cursor.done() ? 0 : cursor.position()};
  ArticleReader(store).forEach(sequences, [&page](const ArticleRecord& record) {
    page.lines.append(findMessageId(record.article)).append("\r\n");
  });
  return page;
}

}  // namespace tidings
